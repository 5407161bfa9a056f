// The referee's worker: compiles one shader, films it, and says what its pixels show.

import { film } from "./film.js";
import { openGpu } from "./rig.js";

/** @import { Case, Findings, Progress } from "./judge.js" */
/** @import { Gpu } from "./program.js" */

const LOG_CHARACTERS = 16_000;
const DARKEST_VISIBLE = 8; // of 255, like the next
const SMALLEST_CHANGE = 3;

/** @type {Partial<Findings>} */
const GPU_RESET = { status: "TIMEOUT", detail: "It made the GPU reset." };

/** @param {Progress} progress */
const tell = (progress) => postMessage(progress);

onmessage = async (/** @type {MessageEvent<Case>} */ { data: shaderCase }) => {
  try {
    const gpu = await openGpu(shaderCase.kind, new OffscreenCanvas(1, 1));
    const found = await unlessLost(gpu, examine(gpu, shaderCase));
    gpu.release();
    tell({ step: "over", found });
  } catch (error) {
    tell({ step: "unable", reason: error instanceof Error ? error.message : String(error) });
  }
};

/**
 * A call on a lost context fails a moment before the loss is announced, so a failure waits for that news.
 * @param {Gpu} gpu
 * @param {Promise<Partial<Findings>>} examination
 */
function unlessLost(gpu, examination) {
  const patient = examination.catch((error) => new Promise((_, reject) => setTimeout(reject, 1000, error)));
  return Promise.race([gpu.lost.then(() => GPU_RESET), patient]);
}

/**
 * @param {Gpu} gpu
 * @param {Case} shaderCase
 * @returns {Promise<Partial<Findings>>}
 */
async function examine(gpu, { source, allowance }) {
  tell({ step: "compiling", found: { renderer: gpu.renderer } });
  const compiled = await gpu.compile(source);
  const { program } = compiled;
  const log = shorten(compiled.log);
  if (!program) {
    const lineCount = source.split("\n").length;
    const lines = [...new Set(compiled.errorLines)].filter((line) => line >= 1 && line <= lineCount);
    lines.sort((a, b) => a - b);
    return { status: "COMPILE_ERROR", detail: "It did not compile.", log, error_lines: lines };
  }

  tell({ step: "drawing a frame", found: { log } });
  const sight = new Sight();
  const { footage, heavy } = await film(async (t, size) => {
    tell({ step: "drawing a frame" });
    return sight.see(await program.capture(t, size));
  }, allowance.filming_s);
  const verdict = sight.verdict();
  // An optimiser can turn an endless loop into a black or frozen picture. Another driver may run the loop.
  return { ...verdict, footage, playable: verdict.status === "OK" && !heavy };
}

/** @param {string} log */
function shorten(log) {
  const characters = [...log];
  const cut = characters.splice(LOG_CHARACTERS).length;
  return cut ? `${characters.join("")}\n[${cut} more characters of log left out]` : log;
}

/** Looks at frames before they are compressed, for any light and for any change. */
class Sight {
  #lit = false;
  #moved = false;
  /** @type {Map<number, Uint8ClampedArray>} The first frame at each width. */
  #firsts = new Map();

  /** @param {ImageData} image */
  see(image) {
    const first = this.#firsts.get(image.width) ?? image.data;
    this.#firsts.set(image.width, first);
    const { data } = image;
    for (let at = 0; at < data.length && !(this.#lit && this.#moved); at++) {
      this.#lit ||= at % 4 !== 3 && data[at] >= DARKEST_VISIBLE;
      this.#moved ||= Math.abs(data[at] - first[at]) >= SMALLEST_CHANGE;
    }
    return image;
  }

  /** @returns {Partial<Findings>} */
  verdict() {
    if (!this.#lit) return { status: "BLANK", detail: "It compiled, but every frame is black." };
    if (!this.#moved) return { status: "STATIC", detail: "It compiled, but the picture never changes." };
    return { status: "OK" };
  }
}
