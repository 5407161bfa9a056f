// One corner's output, written once through xterm.js and kept as the screen that each frame left.
// Playing, looping and seeking are then all the same look-up, and no frame is ever seen half parsed.

import { BLANK_SCREEN } from "./cells.js";
import { Emulator, RESET } from "./emulator.js";

/** @import { Row } from "./cells.js" */
/** @typedef {{ number: number, t: number, rows: Row[] }} Frame */
/** @typedef {{ data: Uint8Array, t: number, frame: number, endsFrame: boolean }} Piece */

// What counts as drawn in one go; the same rule as terminal/frames.py.
const PAUSE_S = 0.004;
const LONGEST_FRAME_S = 0.05;

// xterm.js yields to the page only between writes, and cannot take back what it has been given.
const PIECE_BYTES = 4096;
const PIECES_IN_FLIGHT = 128;

const encoder = new TextEncoder();

export class Film {
  /** @type {Frame[]} */
  frames = [];
  /** Of the script's own output, so keyframes do not count. */
  bytes = 0;
  #emulator = new Emulator();
  /** @type {Piece[]} */
  #waiting = [];
  /** @type {Piece | null} */
  #newest = null;
  #frameBeganS = 0;
  #inFlight = 0;
  #disposed = false;
  #onDeveloped = () => {};

  /** In frames, counting those that are still being parsed. */
  get length() {
    return this.#newest?.frame ?? 0;
  }

  /**
   * @param {number} t
   * @param {string} text
   */
  add(t, text) {
    const data = encoder.encode(text);
    this.bytes += data.length;
    this.#queue(t, data);
  }

  /**
   * Skips ahead to a keyframe. A joiner's first one is shown at once, whatever the playhead says.
   * @param {number} t
   * @param {string} keyframe
   */
  skipTo(t, keyframe) {
    this.#waiting = [];
    this.#queue(this.#newest ? t : 0, encoder.encode(RESET + keyframe));
  }

  /** Resolves once everything added so far has become frames. */
  developed() {
    return new Promise((resolve) => {
      this.#onDeveloped = () => resolve(undefined);
      this.#feed();
    });
  }

  /** @param {number} t */
  screenAt(t) {
    return this.frames.findLast((frame) => frame.t <= t)?.rows ?? BLANK_SCREEN;
  }

  dispose() {
    this.#disposed = true;
    this.#waiting = [];
  }

  /**
   * @param {number} t
   * @param {Uint8Array} data
   */
  #queue(t, data) {
    for (let start = 0; start < data.length; start += PIECE_BYTES) {
      const last = this.#newest;
      const continues = last && t - last.t < PAUSE_S && t - this.#frameBeganS < LONGEST_FRAME_S;
      if (continues) last.endsFrame = false;
      else this.#frameBeganS = t;
      const frame = (last?.frame ?? 0) + (continues ? 0 : 1);
      this.#newest = { data: data.subarray(start, start + PIECE_BYTES), t, frame, endsFrame: true };
      this.#waiting.push(this.#newest);
    }
    this.#feed();
  }

  #feed() {
    if (this.#inFlight > 0) return;
    const pieces = this.#waiting.splice(0, PIECES_IN_FLIGHT);
    this.#inFlight = pieces.length;
    if (pieces.length === 0) this.#onDeveloped();
    for (const piece of pieces) this.#emulator.write(piece.data, () => this.#written(piece));
  }

  /** @param {Piece} piece */
  #written({ t, frame, endsFrame }) {
    if (endsFrame && !this.#disposed) {
      const last = this.frames.at(-1);
      // Live, a frame can turn out to have more to it than had arrived.
      if (last?.number === frame) this.frames.pop();
      this.frames.push({ number: frame, t, rows: this.#emulator.read(last?.rows ?? BLANK_SCREEN) });
    }
    this.#inFlight -= 1;
    this.#feed();
  }
}
