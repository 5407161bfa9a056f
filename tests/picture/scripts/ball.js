// A few cells, with console.clear() before each frame.
let x = 3, y = 2, dx = 2, dy = 1;
const timer = setInterval(() => {
  if (x + dx < 1 || x + dx > 98) dx = -dx;
  if (y + dy < 1 || y + dy > 29) dy = -dy;
  console.clear();
  process.stdout.write(`\x1b[${(y += dy)};${(x += dx)}H\x1b[1;33m●\x1b[0m`);
}, 50);
setTimeout(() => { clearInterval(timer); console.log('\nDone!'); }, 5000);
