// Sunset: a neon grid rushing toward a striped sun. Half blocks make each cell two pixels.
const W = 100, H = 60, HORIZON = 36, SECONDS = 5, FPS = 30;

const hash = (n) => { const s = Math.sin(n * 127.1) * 43758.5453; return s - Math.floor(s); };
const clamp = (k) => Math.min(1, Math.max(0, k));
const blend = (from, to, k) => from.map((value, c) => value + (to[c] - value) * clamp(k));
const zigzag = (x) => Math.abs(x - Math.round(x)) * 2;

const CAR = [
  '.......cccccccccc.......',
  '......cggggggggggc......',
  '.....cggggggggggggc.....',
  '..cccccccccccccccccccc..',
  '.bbbbbbbbbbbbbbbbbbbbbb.',
  '.brrrrrrbbbbbbbbrrrrrrb.',
  '.bbbbbbbbbyyyybbbbbbbbb.',
  '.bbbbbbbbbbbbbbbbbbbbbb.',
  '..kkkk............kkkk..',
];
const PAINT = { c: [90, 230, 255], g: [70, 20, 90], b: [24, 40, 96], r: [255, 50, 60], y: [255, 230, 150], k: [0, 0, 0] };

function sky(x, y, t) {
  const ridge = HORIZON - clamp((Math.abs(x - 50) - 13) / 26) * (4 + 8 * zigzag(x / 19 + 0.2) + 3 * zigzag(x / 7));
  if (y >= ridge) return blend([60, 190, 255], [22, 8, 56], (y - ridge) / 1.8);
  let colour = blend([10, 4, 40], [200, 40, 130], (y / HORIZON) ** 2.2);
  if (y < 20 && hash(x * 7.13 + y * 91.7) > 0.985) colour = blend(colour, [255, 255, 255], 0.5 + 0.3 * Math.sin(t * 2 + x));
  const fromSun = Math.hypot(x - 49.5, y - 19 - t * 0.8);
  colour = blend(colour, [255, 70, 140], 0.5 * Math.exp(-Math.max(0, fromSun - 15) / 5));
  const slat = clamp((zigzag(y / 4.2 - t * 0.7) - (y - 17) / 24) * 3 + 0.6);
  return blend(colour, blend([255, 244, 110], [255, 70, 130], (y - 7) / 30), clamp(16 - fromSun) * slat);
}

function ground(x, y, t, sway) {
  const near = y - HORIZON + 2.5, spacing = near * 0.85;
  const across = clamp(1.1 - (zigzag((x - 49.5) / spacing + 0.5 + sway * 0.06) * spacing) / 2 / (1 + Math.abs(x - 49.5) / near / 1.5));
  const along = clamp(1.1 - (zigzag(64 / near + t * 1.4) * near * near) / 128);
  const base = blend([120, 20, 110], [10, 2, 34], (near / 15) ** 0.6);
  const gleam = blend(base, [255, 130, 110], 0.55 * Math.exp(-(((x - 49.5) / 13) ** 2) - near / 10));
  return blend(gleam, [255, 60, 220], Math.max(across, along) * clamp((near - 3) / 9));
}

const shown = [];
function frame(t) {
  const sway = Math.sin(t * 1.25) * 9;
  const pixel = (x, y) => {
    const [r, g, b] = PAINT[CAR[y - 48]?.[x - 38 - Math.round(sway)]] ?? (y < HORIZON ? sky(x, y, t) : ground(x, y, t, sway));
    return `${r & 0xf8};${g & 0xf8};${b & 0xf8}`;
  };
  let out = '', cursor = -1, ink, paper;
  for (let i = 0; i < (W * H) / 2; i++) {
    const x = i % W, row = (i - x) / W, top = pixel(x, row * 2), bottom = pixel(x, row * 2 + 1);
    if (shown[i] === `${top} ${bottom}`) continue;
    shown[i] = `${top} ${bottom}`;
    if (cursor !== i || x === 0) out += `\x1b[${row + 1};${x + 1}H`;
    if (bottom !== paper) out += `\x1b[48;2;${(paper = bottom)}m`;
    if (top !== bottom && top !== ink) out += `\x1b[38;2;${(ink = top)}m`;
    out += top === bottom ? ' ' : '▀';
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
