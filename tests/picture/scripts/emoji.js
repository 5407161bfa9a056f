// Wide characters riding rainbow waves.
const riders = ['🚀', '🌈', '🐙', '🔥', '🎉', '⭐', '🍕', '🦄'], start = Date.now();
const timer = setInterval(() => {
  const t = (Date.now() - start) / 1000;
  if (t >= 5) { clearInterval(timer); return process.stdout.write('\x1b[0m'); }
  let out = '\x1b[2J';
  riders.forEach((rider, n) => {
    const row = (x) => Math.round(15 + (4 + n) * Math.sin(x / 12 + t * 2 + n / 2)), x = 1 + (Math.floor(t * 15 + n * 12) % 98);
    for (let col = 1; col <= 100; col++) out += `\x1b[${row(col)};${col}H\x1b[${91 + (n % 6)}m~`;
    out += `\x1b[${row(x)};${x}H${rider}`;
  });
  process.stdout.write(out);
}, 40);
