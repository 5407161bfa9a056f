// Every half cell a new random colour in every frame: the dearest picture to draw, and no picture at all.
const colour = () => [0, 0, 0].map(() => Math.floor(Math.random() * 256)).join(';'), start = Date.now();
const timer = setInterval(() => {
  if (Date.now() - start >= 5000) { clearInterval(timer); return process.stdout.write('\x1b[0m'); }
  process.stdout.write('\x1b[H' + Array.from({ length: 3000 }, () => `\x1b[38;2;${colour()};48;2;${colour()}m▀`).join(''));
}, 33);
