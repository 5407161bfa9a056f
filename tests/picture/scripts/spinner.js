// One line: a braille spinner and a progress bar.
const start = Date.now();
let n = 0;
const timer = setInterval(() => {
  const done = Math.min((Date.now() - start) / 5000, 1), bar = '█'.repeat(done * 40).padEnd(40, '░');
  process.stdout.write(`\r\x1b[2K\x1b[36m${'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'[n++ % 10]} \x1b[32m${bar}\x1b[0m ${Math.round(done * 100)}%`);
  if (done === 1) { clearInterval(timer); console.log(); }
}, 80);
