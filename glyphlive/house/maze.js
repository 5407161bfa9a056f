// Maze: passages grow, colour floods them from the entrance, and the way out lights up. Box drawing only.
const COLS = 33, ROWS = 30, SECONDS = 5, FPS = 30;
const GROWN_AT = 1.6, FLOODED_AT = 3.3, SOLVED_AT = 4.5;
const UP = 1, RIGHT = 2, DOWN = 4, LEFT = 8;
const THIN = ' ╵╶╰╷│╭├╴╯─┴╮┤┬┼', THICK = ' ╹╺┗╻┃┏┣╸┛━┻┓┫┳╋';
const STEPS = [[UP, DOWN, 0, -1], [RIGHT, LEFT, 1, 0], [DOWN, UP, 0, 1], [LEFT, RIGHT, -1, 0]];

// A growing tree: mostly from the newest cell, for long corridors, and now and then from any.
const entrance = 15 * COLS, cells = [], active = [entrance];
cells[entrance] = { doors: 0, born: 0, depth: 0 };
for (let born = 1; active.length; ) {
  const pick = Math.random() < 0.93 ? active.length - 1 : Math.floor(Math.random() * active.length);
  const from = active[pick], x = from % COLS, y = Math.floor(from / COLS);
  const ways = STEPS.filter(([, , dx, dy]) =>
    x + dx >= 0 && x + dx < COLS && y + dy >= 0 && y + dy < ROWS && !cells[from + dx + dy * COLS]);
  if (!ways.length) {
    active.splice(pick, 1);
    continue;
  }
  const [door, back, dx, dy] = ways[Math.floor(Math.random() * ways.length)];
  cells[from].doors |= door;
  cells[from + dx + dy * COLS] = { doors: back, born: born++, depth: cells[from].depth + 1, from, door, back };
  active.push(from + dx + dy * COLS);
}

const deepest = Math.max(...cells.map((cell) => cell.depth));
const exit = cells.filter((_, i) => i % COLS === COLS - 1).reduce((a, b) => (a.depth > b.depth ? a : b));
for (let cell = exit; cell.depth; cell = cells[cell.from]) {
  cell.route |= cell.back;
  cells[cell.from].route |= cell.door;
}

const clamp = (k) => Math.min(1, Math.max(0, k));
const rainbow = (k) => [0, 2.1, 4.2].map((phase) => 150 + 105 * Math.cos(k * 5.2 + phase + 2.6));
const blend = (from, to, k) => from.map((value, c) => value + (to[c] - value) * clamp(k));

function look(cell, t) {
  const sinceBorn = t - (cell.born / cells.length) * GROWN_AT;
  const sinceFlooded = t - GROWN_AT - (cell.depth / deepest) * (FLOODED_AT - GROWN_AT);
  const sinceSolved = t - FLOODED_AT - (cell.depth / exit.depth) * (SOLVED_AT - FLOODED_AT);
  if (sinceBorn < 0) return [THIN, 0];
  if (cell.route && sinceSolved > 0) return [THICK, cell.route, blend([255, 255, 255], [255, 214, 90], sinceSolved * 3)];
  if (sinceFlooded < 0) return [THIN, cell.doors, blend([200, 255, 255], [80, 120, 190], sinceBorn * 3)];
  const colour = blend([255, 255, 255], rainbow(cell.depth / deepest), sinceFlooded * 6);
  return [sinceFlooded < 0.15 ? THICK : THIN, cell.doors, blend(colour, [0, 0, 20], 0.35 * clamp((t - FLOODED_AT) * 2))];
}

const shown = [];
function frame(t) {
  let out = '';
  cells.forEach((cell, i) => {
    const [glyphs, doors, colour] = look(cell, t), arm = (door) => (doors & door ? glyphs[LEFT | RIGHT] : ' ');
    const text = doors ? `\x1b[38;2;${colour.map((value) => value & 0xf8).join(';')}m${arm(LEFT)}${glyphs[doors]}${arm(RIGHT)}` : '';
    if (text && shown[i] !== text) out += `\x1b[${Math.floor(i / COLS) + 1};${(i % COLS) * 3 + 1}H${(shown[i] = text)}`;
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
