// Runs a shader on the viewer's own GPU, one frame in flight at a time.

import { Governor } from "./governor.js";
import { Unsupported } from "./program.js";
import { openGpu } from "./rig.js";

/** @import { Gpu, Language, Program } from "./program.js" */

const LOST = "Your GPU was reset while running this shader, so it is not run again.";

/** Chrome blocks WebGL for a site that loses its context twice. @type {Set<string>} */
const sourcesThatLostTheirContext = new Set();

export class LivePlayer {
  canvas = document.createElement("canvas");
  #governor = new Governor();
  #source;
  #onGiveUp;
  #stopped = false;
  /** @type {Gpu | null} */
  #gpu = null;
  /** @type {Program | null} */
  #program = null;
  #inFlight = false;
  #drawnT = NaN;
  #box = { width: 0, height: 0 };
  #resizes = new ResizeObserver(([entry]) => (this.#box = entry.contentRect));

  /**
   * @param {Language} language
   * @param {string} source
   * @param {(reason: string) => void} onGiveUp Called later, at most once, with a sentence for the viewer.
   */
  constructor(language, source, onGiveUp) {
    this.#source = source;
    this.#onGiveUp = onGiveUp;
    this.#resizes.observe(this.canvas);
    this.#start(language).catch((error) => {
      this.#giveUp(error instanceof Unsupported ? error.message : "Your GPU could not start this shader.");
    });
  }

  /** @param {number} t */
  draw(t) {
    const program = this.#program;
    if (!program || this.#inFlight || !this.#box.width || !this.#box.height) return;
    const { canvas } = this;
    const size = this.#governor.fit(this.#box.width * devicePixelRatio, this.#box.height * devicePixelRatio);
    const resized = size.width !== canvas.width || size.height !== canvas.height;
    if (!resized && t === this.#drawnT && this.#governor.settled) return;

    this.#inFlight = true;
    this.#drawnT = t;
    const began = performance.now();
    program.draw(t, size).then(
      () => {
        // A hidden tab's timers crawl, which says nothing about the shader.
        if (!document.hidden) this.#governor.record(performance.now() - began);
        if (this.#governor.hopeless) this.#giveUp("This shader is too slow on your device.");
        this.#inFlight = false;
      },
      () => this.#lose(),
    );
  }

  /** The frame on show, drawn again: a canvas on WebGPU does not keep its pixels. */
  async snapshot() {
    if (!this.#program || Number.isNaN(this.#drawnT)) return null;
    const { width, height } = this.canvas;
    return createImageBitmap(await this.#program.capture(this.#drawnT, { width, height }));
  }

  stop() {
    this.#stopped = true;
    this.#program = null;
    this.#resizes.disconnect();
    this.#gpu?.release();
  }

  /** @param {Language} language */
  async #start(language) {
    if (sourcesThatLostTheirContext.has(this.#source)) throw new Unsupported(LOST);
    const gpu = await openGpu(language, this.canvas);
    if (this.#stopped) return gpu.release();
    this.#gpu = gpu;
    gpu.lost.then(() => this.#lose());
    const { program } = await gpu.compile(this.#source);
    if (!program) throw new Unsupported("Your browser's compiler refused this shader; the referee's did not.");
    if (!this.#stopped) this.#program = program;
  }

  #lose() {
    // Stopping gives the context back, which fails the frame in flight through no fault of the shader's.
    if (!this.#stopped) sourcesThatLostTheirContext.add(this.#source);
    this.#giveUp(LOST);
  }

  /** @param {string} reason */
  #giveUp(reason) {
    if (this.#stopped) return;
    this.stop();
    this.#onGiveUp(reason);
  }
}
