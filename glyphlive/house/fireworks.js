// Fireworks: shells over a city, drawn as glowing text. Each spark's place is a formula of time.
const W = 100, H = 30, SECONDS = 5, FPS = 30, CLIMB = 0.7, LIFE = 2.1;
const GLYPHS = ' .·:+*#@';
const GOLD = [255, 190, 70], ROSE = [255, 70, 130], ICE = [70, 200, 255], MINT = [80, 255, 160], VIOLET = [180, 110, 255];

const hash = (n) => { const s = Math.sin(n * 127.1) * 43758.5453; return s - Math.floor(s); };
const byte = (value) => Math.min(255, value) & 0xfc;
const rgb = ([r, g, b]) => `${byte(r)};${byte(g)};${byte(b)}`;

// Each shape gives a spark's direction and speed, from its place k in 0..1 and a seed.
const ball = (k, seed) => {
  const speed = Math.sqrt(1 - hash(seed) ** 2);
  return [Math.cos(k * 2 * Math.PI) * speed, Math.sin(k * 2 * Math.PI) * speed];
};
const rings = (k) => [Math.cos(k * 4 * Math.PI), Math.sin(k * 4 * Math.PI)].map((v) => v * (k < 0.5 ? 1 : 0.45));
const heart = (k) => {
  const a = k * 2 * Math.PI;
  return [Math.sin(a) ** 3, -(13 * Math.cos(a) - 5 * Math.cos(2 * a) - 2 * Math.cos(3 * a) - Math.cos(4 * a)) / 16];
};

const SHELLS = [
  [-0.3, 26, 9, 19, ROSE, ball], [0.35, 70, 8, 17, ICE, rings], [1.0, 46, 10, 23, GOLD, ball],
  [1.6, 84, 11, 14, MINT, ball], [1.9, 15, 10, 14, VIOLET, rings], [2.55, 52, 8, 17, ROSE, heart],
  [3.3, 22, 8, 19, GOLD, ball], [3.6, 80, 8, 19, ICE, ball], [4.1, 50, 9, 24, VIOLET, ball],
].map(([burstAt, x, y, radius, colour, shape], n) => ({
  burstAt, x, y, colour,
  sparks: Array.from({ length: 90 }, (_, i) => shape(i / 90, n * 100 + i).map((v) => v * radius)),
}));
const roofs = Array.from({ length: W }, (_, x) => H - 2 - Math.floor(hash(Math.floor(x / 5 + hash(Math.floor(x / 11)))) ** 2 * 6));

function frame(t) {
  const heat = new Float32Array(W * H), tint = new Array(W * H);
  const spark = (x, y, strength, colour) => {
    const cell = Math.round(y) * W + Math.round(x);
    if (x >= 0 && x <= W - 1 && strength > heat[cell]) [heat[cell], tint[cell]] = [strength, colour];
  };
  const glows = [];
  for (const { burstAt, x, y, colour, sparks } of SHELLS) {
    for (let lag = 0; lag < 0.3; lag += 0.03) {
      const age = t - burstAt - lag, tail = 1 - lag * 2.6;
      if (age > -CLIMB && age < 0) spark(x + age * 5, y + (H - y) * (age / CLIMB) ** 2, 0.8 * tail, GOLD);
      if (age < 0 || age > LIFE) continue;
      const reach = 1 - Math.exp(-3.2 * age), fade = 1 - ((t - burstAt) / LIFE) ** 2;
      for (const [dx, dy] of sparks) spark(x + dx * reach, y + (dy * reach) / 2 + age * age * 1.3, fade * tail, colour);
    }
    const age = t - burstAt;
    if (age > 0 && age < 3) glows.push({ x, y, colour, power: age * Math.exp(-2.2 * age) * 1.3 });
  }

  let out = '', ink, paper;
  for (let y = 0; y < H; y++) {
    out += `\x1b[${y + 1}H`;
    for (let x = 0; x < W; x++) {
      let back = [4 + y * 0.7, 4 + y * 0.3, 18 + y * 1.1], fore, glyph;
      if (y >= roofs[x]) {
        const lit = y > roofs[x] && x % 2 && hash(x * 3.3 + y * 17) > 0.55;
        [back, fore, glyph] = [[0, 0, 4], [230, 180, 90], lit ? '·' : ' '];
      } else {
        for (const glow of glows) {
          const light = glow.power * Math.exp(-((x - glow.x) ** 2 / 4 + (y - glow.y) ** 2) / 70);
          back = back.map((value, c) => value + glow.colour[c] * light);
        }
        const strength = heat[y * W + x];
        glyph = GLYPHS[Math.min(GLYPHS.length - 1, Math.ceil(strength * (GLYPHS.length - 1)))];
        fore = tint[y * W + x]?.map((value) => value * (0.45 + 0.55 * strength) + 110 * strength ** 8);
      }
      if (rgb(back) !== paper) out += `\x1b[48;2;${(paper = rgb(back))}m`;
      if (glyph !== ' ' && rgb(fore) !== ink) out += `\x1b[38;2;${(ink = rgb(fore))}m`;
      out += glyph;
    }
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
