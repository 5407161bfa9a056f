// The server's time as this page can tell it, and how far behind it the page must play to be smooth.

const TICKS_KEPT = 8;
const MARGIN_S = 0.03; // for parsing, and a frame of the display
const LONGEST_DELAY_S = 1;
const CATCH_UP = 0.05; // playing 5% fast goes unnoticed

export class ServerClock {
  /** @type {number[]} */
  #offsetsS = [];

  /** @param {number} serverNowS from a tick */
  hear(serverNowS) {
    this.#offsetsS = [serverNowS - performance.now() / 1000, ...this.#offsetsS].slice(0, TICKS_KEPT);
  }

  get isSet() {
    return this.#offsetsS.length > 0;
  }

  /** Epoch seconds. A tick can only be late, so the one that reads latest is the truest. */
  now() {
    return this.isSet ? performance.now() / 1000 + Math.max(...this.#offsetsS) : Date.now() / 1000;
  }
}

/** Grows at once to cover the latest output seen, and shrinks slowly while output is on time. */
export class JitterBuffer {
  delayS = MARGIN_S;
  #heardAtS = 0;

  /**
   * @param {number} eventS when the oldest event of a batch happened, in seconds since the start
   * @param {number} nowS when it arrived, likewise
   */
  hear(eventS, nowS) {
    const eased = this.delayS - CATCH_UP * Math.abs(nowS - this.#heardAtS);
    this.delayS = Math.min(LONGEST_DELAY_S, Math.max(eased, nowS - eventS + MARGIN_S));
    this.#heardAtS = nowS;
  }
}
