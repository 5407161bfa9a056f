// xterm.js, made safe for a stranger's output. It is the headless build with nothing listening to it,
// so a script's queries get no answer and its titles, bells, links and clipboard writes reach nothing.

import { COLS, LONGEST_CLUSTER, readScreen, ROWS } from "./cells.js";
import { Palette } from "./palette.js";
import { Terminal, Unicode11Addon } from "./xterm.js";

/** @import { Row } from "./cells.js" */

/** Abandons a half-read sequence, then resets. It is written in turn, where `reset()` would jump the queue. */
export const RESET = "\x18\x1bc";

const HYPERLINK = 8;
const MOST_REPEATS = 65_535; // where the server's screen saturates
const SCREENFUL = COLS * (ROWS + 1);

export class Emulator {
  #terminal = new Terminal({ cols: COLS, rows: ROWS, scrollback: 0, allowProposedApi: true, logLevel: "off" });
  #palette = new Palette(this.#terminal.parser);

  constructor() {
    this.#terminal.loadAddon(new Unicode11Addon());
    this.#terminal.unicode.activeVersion = "11";
    this.#terminal.parser.registerOscHandler(HYPERLINK, () => true);
    // xterm.js loops as often as these say, up to two billion times. Past a screenful the result is the same.
    for (const final of "ILMSTZ") this.#limitCount(final, (count) => Math.min(count, COLS));
    this.#limitCount("b", (count) => this.#equivalentRepeats(count));
  }

  /**
   * @param {Uint8Array} data
   * @param {() => void} onParsed
   */
  write(data, onParsed) {
    this.#terminal.write(data, onParsed);
  }

  /** @param {Row[]} before */
  read(before) {
    return readScreen(this.#terminal, this.#palette, before);
  }

  /** @param {number} count */
  #equivalentRepeats(count) {
    const buffer = this.#terminal.buffer.active;
    const line = buffer.getLine(buffer.baseY + buffer.cursorY);
    const repeated = line?.translateToString(false, Math.max(0, buffer.cursorX - 2), buffer.cursorX) ?? "";
    if (repeated.length > LONGEST_CLUSTER) return 1;
    return count <= SCREENFUL ? count : SCREENFUL + (Math.min(count, MOST_REPEATS) % COLS);
  }

  /**
   * The public parser hooks get a copy of the parameters, so this goes through the core's own.
   * @param {string} final
   * @param {(count: number) => number} limit
   */
  #limitCount(final, limit) {
    /** @param {{ params: Int32Array }} sequence */
    const rewrite = ({ params }) => {
      params[0] = limit(params[0]);
      return false; // on to xterm.js's handler
    };
    /** @type {any} */ (this.#terminal)._core.registerCsiHandler({ final }, rewrite);
  }
}
