// The one way that a shader reaches a GPU, for the referee and for viewers alike.

import { openWebGl } from "./webgl.js";
import { openWebGpu } from "./webgpu.js";

/** @import { Canvas, Gpu, Language } from "./program.js" */

/**
 * Throws Unsupported if this browser lacks the language.
 * @param {Language} language
 * @param {Canvas} canvas
 * @returns {Promise<Gpu>}
 */
export async function openGpu(language, canvas) {
  return language === "glsl" ? openWebGl(canvas) : openWebGpu(canvas);
}
