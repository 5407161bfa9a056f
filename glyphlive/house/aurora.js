// Aurora: curtains of light over a mountain lake. Half blocks make each cell two pixels.
const W = 100, H = 60, SHORE = 43, SECONDS = 5, FPS = 30;

const hash = (n) => { const s = Math.sin(n * 127.1) * 43758.5453; return s - Math.floor(s); };
const mix = (a, b, k) => a + (b - a) * k;
const ease = (k) => k * k * (3 - 2 * k);
const noise = (x) => mix(hash(Math.floor(x)), hash(Math.floor(x) + 1), ease(x - Math.floor(x)));

const peaks = Array.from({ length: W }, (_, x) =>
  SHORE - 1 - 11 * noise(x / 15 + 3) ** 1.5 - 3 * noise(x / 4.5) - noise(x / 1.5));
const pines = Array.from({ length: W }, (_, x) =>
  SHORE - Math.max(0, Math.abs(x - 56) / 9 - 2.2) * (x % 3 === 1 ? 2 + hash(x) : 1.2));
const CURTAINS = [
  { hem: 26, sway: 7, drift: 0.9, height: 9, low: [30, 255, 130], high: [120, 50, 230] },
  { hem: 15, sway: 5, drift: -0.7, height: 6, low: [20, 170, 190], high: [255, 50, 150] },
];

function skyColumn(x, t) {
  const folds = CURTAINS.map((curtain, i) => {
    const u = x / 15 + t * curtain.drift + i * 4;
    return {
      hem: curtain.hem + curtain.sway * (Math.sin(u) * 0.7 + Math.sin(u * 2.1 - t * 1.3) * 0.35),
      rays: (0.45 + 0.75 * noise(x / 2.6 + t * 2.5 * curtain.drift + i * 50)) * (0.35 + noise(x / 20 - t * 0.6 + i * 9)),
    };
  });
  return Array.from({ length: SHORE }, (_, y) => {
    if (y >= pines[x]) return [0, 4, 8];
    if (y >= peaks[x]) {
      const snow = Math.exp((peaks[x] - y) / 2.5) * (0.8 + 0.3 * Math.tanh((peaks[x - 3] ?? peaks[x]) - peaks[x]));
      return [8 + 60 * snow, 16 + 105 * snow, 34 + 105 * snow];
    }
    const star = hash(x * 7.13 + y * 91.7) > 0.991 ? 80 + 55 * Math.sin(t * 2.5 + x * y) : 0;
    const colour = [4 + star, 6 + y * 0.6 + star, 22 + y * 0.9 + star];
    CURTAINS.forEach(({ height, low, high }, i) => {
      const above = folds[i].hem - y;
      const glow = folds[i].rays * Math.exp(above > 0 ? -above / height : above / 1.3);
      const tint = Math.min(1, Math.max(0, above / height / 1.6));
      for (let c = 0; c < 3; c++) colour[c] += glow * mix(low[c], high[c], tint);
    });
    return colour;
  });
}

const shown = [];
function frame(t) {
  const sky = Array.from({ length: W }, (_, x) => skyColumn(x, t));
  const pixel = (x, y) => {
    const depth = y - SHORE;
    const rippled = Math.min(W - 1, Math.max(0, Math.round(x + Math.sin(y * 1.7 + t * 3) * depth * 0.16)));
    const colour = depth < 0 ? sky[x][y] : sky[rippled][Math.max(0, SHORE - 1 - Math.round(depth * 2.2))];
    return colour.map((value) => Math.min(255, value * (depth < 0 ? 1 : 0.6)) | 0);
  };
  let out = '', cursor = -1, ink, paper;
  for (let i = 0; i < (W * H) / 2; i++) {
    const x = i % W, row = (i - x) / W, colours = [...pixel(x, row * 2), ...pixel(x, row * 2 + 1)];
    if (shown[i]?.every((value, c) => Math.abs(value - colours[c]) < 6 + value / 20)) continue; // too slight to see
    const [r, g, b, R, G, B] = (shown[i] = colours), top = `${r};${g};${b}`, bottom = `${R};${G};${B}`;
    if (cursor !== i || x === 0) out += `\x1b[${row + 1};${x + 1}H`;
    if (bottom !== paper) out += `\x1b[48;2;${(paper = bottom)}m`;
    if (top !== ink) out += `\x1b[38;2;${(ink = top)}m`;
    out += '▀';
    cursor = i + 1;
  }
  return out;
}

process.stdout.write('\x1b[?25l\x1b[2J');
(function tick() {
  const t = performance.now() / 1000;
  if (t >= SECONDS) return process.stdout.write('\x1b[0m\x1b[?25h');
  process.stdout.write(frame(t));
  setTimeout(tick, 1000 / FPS - (performance.now() % (1000 / FPS)) + 1);
})();
