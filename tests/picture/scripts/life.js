// Conway's Life in a double frame, redrawn from the top with no clear.
const W = 49, H = 28, sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
let cells = Array.from({ length: W * H }, () => +(Math.random() < 0.3));
const at = (x, y) => cells[((y + H) % H) * W + ((x + W) % W)];
(async () => {
  process.stdout.write('\x1b[?1049h\x1b[?25l');
  for (let generation = 0; generation < 50; generation++, await sleep(100)) {
    const rows = Array.from({ length: H }, (_, y) => cells.slice(y * W, y * W + W).map((live) => (live ? '██' : '  ')).join(''));
    process.stdout.write(`\x1b[H╔${'═'.repeat(2 * W)}╗\n${rows.map((row) => `║\x1b[92m${row}\x1b[0m║\n`).join('')}╚${'═'.repeat(2 * W)}╝`);
    cells = cells.map((live, i) => {
      let around = -live;
      for (const dy of [-1, 0, 1]) for (const dx of [-1, 0, 1]) around += at((i % W) + dx, Math.floor(i / W) + dy);
      return +(around === 3 || (live && around === 2));
    });
  }
  process.stdout.write('\x1b[?25h\x1b[?1049l');
})();
