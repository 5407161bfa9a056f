// A replay that only this page is watching.

import { lengthS, looped } from "../duel/duel.js";
import { Reels } from "../terminal/reels.js";

/** @import { Duel } from "../records.js" */
/** @import { Position } from "./transport.js" */

export class LocalDeck {
  reels = new Reels();
  /** @type {Position} */
  #position = { playing: false, t: 0, speed: 1 };
  #movedAtMs = 0;
  #loops = true;

  /** @param {Duel} duel */
  constructor(duel) {
    this.duel = duel;
  }

  loaded() {
    const { duel, reels } = this;
    const { a, b } = duel.corners;
    return a.playable || b.playable || ((a.recorded || b.recorded) && !duel.expired) ? { duel, reels } : null;
  }

  /** @returns {Position} */
  position() {
    const { playing, t, speed } = this.#position;
    if (!playing) return this.#position;
    const now = t + ((performance.now() - this.#movedAtMs) / 1000) * speed;
    const end = lengthS(this.duel);
    const at = this.#loops ? looped(now, this.duel) : Math.min(now, end);
    return { playing: at < end, t: at, speed };
  }

  /** @param {Position} position */
  move(position) {
    this.#position = position;
    this.#movedAtMs = performance.now();
  }

  /** @param {boolean} loops */
  setLooping(loops) {
    this.move(this.position());
    this.#loops = loops;
  }
}
