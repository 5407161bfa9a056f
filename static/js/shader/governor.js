// Decides how many pixels a live shader is given: few at first, and more while the GPU keeps up.

const FIRST_PIXELS = 160 * 96;
const MOST_PIXELS = 1920 * 1152;
const FRAMES_PER_DECISION = 3;
// News of a finished frame can lag by a screen refresh, so "quick" has to be above 17 ms.
const QUICK_MS = 22;
const SLOW_MS = 45;
const HOPELESS_MS = 150;

export class Governor {
  /** Whether drawing the same frame again could teach it anything. */
  settled = false;
  /** Even the fewest pixels take too long. */
  hopeless = false;
  #pixels = FIRST_PIXELS;
  #wantedPixels = MOST_PIXELS;
  /** @type {number[]} */
  #framesMs = [];

  /**
   * The size to draw at, for a box of so many device pixels.
   * @param {number} width
   * @param {number} height
   */
  fit(width, height) {
    const wanted = Math.min(MOST_PIXELS, width * height);
    if (wanted !== this.#wantedPixels) this.settled = false;
    this.#wantedPixels = wanted;
    const scale = Math.sqrt(Math.min(this.#pixels, wanted) / (width * height));
    return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
  }

  /** @param {number} frameMs From submitting a frame to hearing that it is done. */
  record(frameMs) {
    if (this.#framesMs.push(frameMs) < FRAMES_PER_DECISION) return;
    // The quickest speaks for the shader; the others may have waited for the other pane, or for a resize.
    const quickestMs = Math.min(...this.#framesMs.splice(0));
    const before = Math.min(this.#pixels, this.#wantedPixels);
    const factor = quickestMs < QUICK_MS ? 1.7 : quickestMs > SLOW_MS ? (0.7 * SLOW_MS) / quickestMs : 1;
    this.#pixels = Math.min(this.#wantedPixels, Math.max(FIRST_PIXELS, before * factor));
    this.settled = this.#pixels === before;
    this.hopeless = before <= FIRST_PIXELS && quickestMs > HOPELESS_MS;
  }
}
