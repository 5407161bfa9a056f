// Lorenz: comets trace the butterfly attractor as it turns. Braille gives 200×120 dots.
const COLS = 100, ROWS = 30, SECONDS = 5, FPS = 30;
const DOT = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
const GRADIENT = [[120, 100, 255], [0, 190, 255], [120, 255, 200], [255, 220, 90], [255, 80, 140]];
const STEP = 0.0015, TRAIL = 130, SPEED = 0.55;

function advance([x, y, z]) {
  return [x + STEP * 10 * (y - x), y + STEP * (x * (28 - z) - y), z + STEP * (x * y - (8 / 3) * z)];
}

// One long orbit, computed once; the comets are windows that slide along it.
const orbit = [[-8, -7, 28]];
while (orbit.length < 32000) orbit.push(advance(orbit.at(-1)));

function shade(position, light) {
  const scaled = Math.min(0.999, Math.max(0, position)) * (GRADIENT.length - 1), low = Math.floor(scaled);
  return GRADIENT[low].map((value, c) => (value + (GRADIENT[low + 1][c] - value) * (scaled - low)) * light & 0xf8).join(';');
}

function frame(t) {
  const dots = new Uint8Array(COLS * ROWS), light = new Float32Array(COLS * ROWS), hue = new Float32Array(COLS * ROWS);
  const turn = 0.15 + t * 0.2, cos = Math.cos(turn), sin = Math.sin(turn);
  const plot = ([x, y, z], brightness) => {
    const zoom = 90 / (90 + y * cos - x * sin);
    const px = Math.round(100 + (x * cos + y * sin) * 3.1 * zoom), py = Math.round(60 - (z - 26) * 2.45 * zoom);
    if (px < 0 || px >= COLS * 2 || py < 0 || py >= ROWS * 4) return;
    const cell = (py >> 2) * COLS + (px >> 1);
    dots[cell] |= DOT[py & 3][px & 1];
    if (brightness > light[cell]) {
      light[cell] = brightness;
      hue[cell] = (z - 6) / 38;
    }
  };
  const drawn = Math.min(1, 0.15 + t / 3) * 14000;
  for (let i = 0; i < drawn; i++) plot(orbit[i], 0.55);
  for (let comet = 0; comet < 26; comet++) {
    const head = TRAIL + comet * 1083 + Math.floor((t * SPEED) / STEP);
    for (let age = 0; age < TRAIL; age++) plot(orbit[head - age], 1 - (0.4 * age) / TRAIL);
  }
  let out = '', ink;
  for (let cell = 0; cell < dots.length; cell++) {
    if (cell % COLS === 0) out += `\x1b[${cell / COLS + 1}H`;
    const colour = dots[cell] ? shade(hue[cell], light[cell]) : ink;
    if (colour !== ink) out += `\x1b[38;2;${(ink = colour)}m`;
    out += dots[cell] ? String.fromCharCode(0x2800 + dots[cell]) : ' ';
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
