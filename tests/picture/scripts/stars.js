// Scattered specks that fly outward.
const born = () => ({ x: Math.random() * 2 - 1, y: Math.random() * 2 - 1, z: Math.random() + 0.1 });
const stars = Array.from({ length: 300 }, born), start = Date.now();
process.stdout.write('\x1b[?25l');
const timer = setInterval(() => {
  if (Date.now() - start >= 5000) { clearInterval(timer); return process.stdout.write('\x1b[0m\x1b[2J\x1b[H\x1b[?25h'); }
  let out = '\x1b[2J';
  for (const star of stars) {
    if ((star.z -= 0.015) < 0.05) Object.assign(star, born(), { z: 1 });
    const col = Math.round(50 + (star.x / star.z) * 30), row = Math.round(15 + (star.y / star.z) * 12);
    if (col > 0 && col <= 100 && row > 0 && row <= 30)
      out += `\x1b[${row};${col}H\x1b[38;5;${255 - Math.floor(star.z * 14)}m${star.z < 0.3 ? '✦' : star.z < 0.6 ? '*' : '·'}`;
  }
  process.stdout.write(out);
}, 33);
