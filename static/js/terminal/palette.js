// What colour a cell is: the theme of terminal/palette.py, with whatever the script has redefined.

/** @import { IBufferCell, IParser } from "@xterm/headless" */

export const PAPER = 0x05070a;
const INK = 0xd7dee6;
const ANSI = [
  0x000000, 0xe5484d, 0x22c55e, 0xe5c022, 0x3b6ef5, 0xd946ef, 0x22c7e0, 0xd0d6dd,
  0x5f6b7a, 0xff6b6b, 0x5cff8a, 0xfff06b, 0x6ea0ff, 0xff7bff, 0x6bf5ff, 0xffffff,
];
const LEVELS = [0, 95, 135, 175, 215, 255];
const CUBE = LEVELS.flatMap((r) => LEVELS.flatMap((g) => LEVELS.map((b) => (r << 16) | (g << 8) | b)));
const GREYS = Array.from({ length: 24 }, (_, step) => 0x010101 * (8 + step * 10));

const INDEXED = 256;
const [DEFAULT_INK, DEFAULT_PAPER] = [INDEXED, INDEXED + 1];
const THEME = [...ANSI, ...CUBE, ...GREYS, INK, PAPER];

export class Palette {
  #colours = [...THEME];

  /** @param {IParser} parser whose colour commands this palette obeys */
  constructor(parser) {
    /** @type {Record<number, (fields: string[]) => void>} */
    const commands = {
      4: (fields) => fields.forEach((index, at) => at % 2 || +index >= INDEXED || this.#set(+index, fields[at + 1])),
      10: ([colour]) => this.#set(DEFAULT_INK, colour),
      11: ([colour]) => this.#set(DEFAULT_PAPER, colour),
      104: (indexes) => this.#restore(indexes[0] ? indexes.map(Number) : Array(INDEXED).keys()),
      110: () => this.#restore([DEFAULT_INK]),
      111: () => this.#restore([DEFAULT_PAPER]),
    };
    for (const [code, command] of Object.entries(commands)) {
      parser.registerOscHandler(Number(code), (data) => {
        command(data.split(";"));
        return true;
      });
    }
  }

  /** @param {IBufferCell} cell */
  foreground(cell) {
    if (cell.isFgDefault()) return this.#colours[DEFAULT_INK];
    const colour = cell.getFgColor();
    return cell.isFgRGB() ? colour : this.#colours[cell.isBold() && colour < 8 ? colour + 8 : colour];
  }

  /** @param {IBufferCell} cell */
  background(cell) {
    if (cell.isBgDefault()) return this.#colours[DEFAULT_PAPER];
    return cell.isBgRGB() ? cell.getBgColor() : this.#colours[cell.getBgColor()];
  }

  /**
   * @param {number} index
   * @param {string} [specification] `#rgb`, `#rrggbb` or `rgb:r/g/b`, with one to four digits a channel
   */
  #set(index, specification = "") {
    const match = /^(?:#(\w)(\w)(\w)|#(\w\w)(\w\w)(\w\w)|rgb:(\w{1,4})\/(\w{1,4})\/(\w{1,4}))$/.exec(specification);
    if (!match || !(index in THEME)) return;
    const channels = match.slice(1).filter(Boolean);
    const [r, g, b] = channels.map((digits) => (255 * parseInt(digits, 16)) / (16 ** digits.length - 1));
    this.#colours[index] = (r << 16) | (g << 8) | b;
  }

  /** @param {Iterable<number>} indexes */
  #restore(indexes) {
    for (const index of indexes) if (index in THEME) this.#colours[index] = THEME[index];
  }
}
