// Shaded characters in true colour, a line at a time, each with its own erase.
const W = 100, H = 29, heat = new Float32Array(W * (H + 2)), start = Date.now();
process.stdout.write('\x1b[?25l\x1b[2J');
const timer = setInterval(() => {
  if (Date.now() - start >= 5000) { clearInterval(timer); return process.stdout.write('\x1b[0m\x1b[?25h'); }
  for (let x = 0; x < 2 * W; x++) heat[W * H + x] = Math.random() < 0.55 ? 1.6 : 0;
  for (let i = 0; i < W * H; i++) heat[i] = (heat[i + W - 1] + heat[i + W] + heat[i + W + 1] + heat[i + 2 * W]) / 4.3;
  for (let y = 0; y < H; y++) {
    const cells = Array.from(heat.subarray(y * W, y * W + W), (h) => {
      const level = (k) => Math.max(0, Math.min(255, Math.round(h * 700 - k)));
      return `\x1b[38;2;${level(0)};${level(230)};${level(480)}m${' .:*oO#@▓█'[Math.min(9, Math.floor(h * 12))]}`;
    });
    process.stdout.write(`\x1b[${y + 1};1H\x1b[2K${cells.join('')}`);
  }
}, 33);
