// Aquarium: ASCII fish, kelp and bubbles, in the 7-bit tradition. Only the cells that change are sent.
const W = 100, H = 30, SECONDS = 5, FPS = 30;
const ORANGE = '255;150;60', YELLOW = '255;226;90', PINK = '255;140;210', SILVER = '200;232;255', RED = '255;100;84';

const hash = (n) => { const s = Math.sin(n * 127.1) * 43758.5453; return s - Math.floor(s); };
const art = (text) => text.raw[0].split('\n').slice(1);

const WHALE = art`
           __..------------..__
 __      _-'                    '-.
 \ '-..-'                     o    \
  >                                 |
 /_.-''-._        \  \     .______.'
          ''--..___\__\______..-'`;
const ANGEL = art`
    /|
  .' '-. /|
 < o )) = |
  '. .-' \|
    \|`;
const JELLY = [art`
  .---.
 (_____)
  ) ) )
 ( ( (
  ) ) )`, art`
   .-.
  (___)
  ( ( (
   ) ) )
  ( ( (`];
const CRAB = [art`
(\/) oo (\/)
  \(____)/
  //    \\`, art`
 () .oo. ()
  \(____)/
  /|    |\ `];

const floor = Array.from({ length: W }, (_, x) => Math.round(27.4 + Math.sin(x / 11) * 0.9));

function scene(t) {
  const cells = new Array(W * H).fill(null);
  const put = (x, y, text, colour) => [...text].forEach((glyph, i) => {
    const column = Math.round(x) + i, row = Math.round(y);
    if (column >= 0 && column < W && row >= 0 && row < H) cells[row * W + column] = { glyph, colour };
  });
  const sprite = (x, y, lines, colour) =>
    lines.forEach((line, i) => put(x + line.search(/\S/), y + i, line.trim(), colour));

  for (let x = 0; x < W; x++) {
    put(x, 0, '_.-~^~-.'[Math.floor(x * 0.7 + t * 6 + 2 * Math.sin(x / 9 + t) + 8) % 8], '220;248;255');
    for (let y = floor[x]; y < H; y++) if (hash(x * 5 + y * 31) > 0.8) put(x, y, '.,o'[x % 3], '200;170;110');
  }
  sprite(-8 + t * 11, 4 + Math.sin(t) * 0.7, WHALE, '190;225;255');
  [3, 7, 12, 30, 64, 68, 86, 91, 96].forEach((x, n) => {
    for (let up = 1; up < 6 + hash(n + 2) * 10; up++) {
      const phase = t * 2 - up * 0.55 + n;
      put(x + Math.sin(phase) * up * 0.14, floor[x] - up, up % 2 ? '((' : '))', n % 2 ? '60;210;120' : '130;230;90');
    }
  });
  for (let n = 0; n < 16; n++) {
    const x = 8 + t * 15 + hash(n) * 30 - 14;
    put(x, 15 + hash(n + 40) * 6 + Math.sin(x / 9) * 2.2, '><>', SILVER);
  }
  sprite(78 + Math.sin(t), 12 - t * 1.7, JELLY[Math.floor(t * 2) % 2], PINK);
  sprite(17, 21 - t * 1.3, JELLY[Math.floor(t * 2 + 1.4) % 2], '200;160;255');
  sprite(74 - t * 9, 12 + Math.sin(t * 1.3), ANGEL, YELLOW);
  put(97 - t * 14, 21 + Math.sin(t * 2), "<')))><", ORANGE);
  put(108 - t * 15, 23 + Math.sin(t * 2 + 1), "<'))><", ORANGE);
  sprite(43 + Math.sin(t * 1.1) * 8, 26, CRAB[Math.floor(t * 3) % 2], RED);
  for (let n = 0; n < 18; n++) {
    const risen = (t * (4 + hash(n) * 3) + hash(n + 9) * 26) % 26;
    put([24, 59, 89][n % 3] + Math.sin(risen * 0.7 + n) * 1.6, 27 - risen, '.oO'[Math.floor(risen / 9)], SILVER);
  }
  return cells;
}

function water(x, y, t) {
  if (y >= floor[x]) return `${92 - (y - 26) * 10};${76 - (y - 26) * 9};48`;
  const beam = Math.max(0, Math.sin((x + y * 1.3) / 5 + t * 0.5) + Math.sin((x + y * 1.3) / 11 - t * 0.3));
  const light = 1 - y / H + Math.round(beam * (1 - y / H) * 4) / 26;
  return [4 + 6 * light, 22 + 78 * light, 56 + 92 * light].map(Math.round).join(';');
}

const shown = [];
function frame(t) {
  let out = '', cursor = -1, ink, paper;
  scene(t).forEach((cell, i) => {
    const x = i % W, y = (i - x) / W, back = water(x, y, t), look = `${back}${cell?.glyph}${cell?.colour}`;
    if (shown[i] === look) return;
    shown[i] = look;
    if (cursor !== i || x === 0) out += `\x1b[${y + 1};${x + 1}H`;
    if (back !== paper) out += `\x1b[48;2;${(paper = back)}m`;
    if (cell && cell.colour !== ink) out += `\x1b[38;2;${(ink = cell.colour)}m`;
    out += cell?.glyph ?? ' ';
    cursor = i + 1;
  });
  return out;
}

process.stdout.write('\x1b[?25l\x1b[2J');
(function tick() {
  const t = performance.now() / 1000;
  if (t >= SECONDS) return process.stdout.write('\x1b[0m\x1b[?25h');
  process.stdout.write(frame(t));
  setTimeout(tick, 1000 / FPS - (performance.now() % (1000 / FPS)) + 1);
})();
