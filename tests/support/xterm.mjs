// Reads [[cols, rows, text], ...] as JSON and prints what xterm.js shows after each text.
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const require = createRequire(new URL("../../static/", import.meta.url));
const { Terminal } = require("@xterm/headless");
const { Unicode11Addon } = require("@xterm/addon-unicode11");

const ATTRIBUTES = ["Bold", "Dim", "Italic", "Underline", "Strikethrough", "Blink", "Inverse", "Invisible"];

const colour = (indexed, rgb, value) => (indexed ? (1 << 24) | value : rgb ? (2 << 24) | value : 0);

function describe(cell) {
  return [
    cell.getWidth() === 0 ? cell.getChars() : cell.getChars() || " ",
    colour(cell.isFgPalette(), cell.isFgRGB(), cell.getFgColor()),
    colour(cell.isBgPalette(), cell.isBgRGB(), cell.getBgColor()),
    ATTRIBUTES.reduce((bits, name, bit) => bits | (cell[`is${name}`]() ? 1 << bit : 0), 0),
  ];
}

async function show([cols, rows, text]) {
  const terminal = new Terminal({ cols, rows, scrollback: 0, allowProposedApi: true, logLevel: "off" });
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  await new Promise((done) => terminal.write(text, done));
  const buffer = terminal.buffer.active;
  const cells = Array.from({ length: rows }, (_, row) => {
    const line = buffer.getLine(buffer.baseY + row);
    return Array.from({ length: cols }, (_, col) => describe(line.getCell(col)));
  });
  return {
    cells,
    cursor: [buffer.cursorY, Math.min(buffer.cursorX, cols - 1)],
    cursor_visible: !terminal._core.coreService.isCursorHidden,
    alternate: buffer.type === "alternate",
  };
}

process.stdout.write(JSON.stringify(await Promise.all((await json(process.stdin)).map(show))));
