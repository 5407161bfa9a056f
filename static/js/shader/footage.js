// Plays the referee's frames. They are decoded one at a time: all at once would take over 100 MB.

/** @import { Footage } from "./reel.js" */

export class FootagePlayer {
  canvas = document.createElement("canvas");
  #brush = /** @type {ImageBitmapRenderingContext} */ (this.canvas.getContext("bitmaprenderer"));
  #stopped = new AbortController();
  #onFailure;
  /** @type {Footage | null} */
  #footage = null;
  #shownIndex = -1;
  #decoding = false;

  /**
   * @param {string} url
   * @param {() => void} onFailure
   */
  constructor(url, onFailure) {
    this.#onFailure = onFailure;
    this.#load(url).catch(() => this.#fail());
  }

  /** @param {number} t */
  draw(t) {
    if (!this.#footage || this.#decoding) return;
    const index = Math.max(0, this.#footage.times.findLastIndex((time) => time <= t));
    if (index === this.#shownIndex) return;
    this.#shownIndex = index;
    this.#paint(this.#footage.frames[index]).catch(() => this.#fail());
  }

  async snapshot() {
    return this.#shownIndex < 0 ? null : createImageBitmap(this.canvas);
  }

  stop() {
    this.#stopped.abort();
  }

  /** @param {string} url */
  async #load(url) {
    const response = await fetch(url, { signal: this.#stopped.signal });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    /** @type {Footage} */
    const footage = await response.json();
    Object.assign(this.canvas, { width: footage.width, height: footage.height });
    this.#footage = footage;
  }

  /** @param {string} frame */
  async #paint(frame) {
    this.#decoding = true;
    const bytes = Uint8Array.from(atob(frame), (character) => character.charCodeAt(0));
    this.#brush.transferFromImageBitmap(await createImageBitmap(new Blob([bytes])));
    this.#decoding = false;
  }

  #fail() {
    if (!this.#stopped.signal.aborted) this.#onFailure();
  }
}
