// What the two languages have in common: compiling gives a Program, or the compiler's complaints.

/** The seconds of `u_time` that the referee tries, and so the only ones that a viewer's GPU is given. */
export const PLAY_S = 5;

/** @typedef {"glsl" | "wgsl"} Language */
/** @typedef {HTMLCanvasElement | OffscreenCanvas} Canvas */
/** @typedef {{width: number, height: number}} Size */

/**
 * @typedef {object} Gpu One canvas's own context, good for one shader.
 * @property {string} renderer
 * @property {(source: string) => Promise<Compiled>} compile
 * @property {Promise<void>} lost Resolves if the context is taken away, as after a GPU reset.
 * @property {() => void} release Gives the context back at once, since a browser keeps only about 16.
 */

/**
 * @typedef {object} Compiled
 * @property {Program | null} program Null if it did not compile or link.
 * @property {string} log
 * @property {number[]} errorLines
 */

/**
 * @typedef {object} Program Both methods draw one frame, with `u_time` at `t`.
 * @property {(t: number, size: Size) => Promise<void>} draw Shows it. Resolves once the GPU has finished.
 * @property {(t: number, size: Size) => Promise<ImageData>} capture Returns its pixels, all opaque.
 */

/** The browser cannot run this language at all. The message says so in a viewer's words. */
export class Unsupported extends Error {}

/**
 * Setting a canvas's size wipes it and allocates afresh, even if the size is the same.
 * @param {Canvas} canvas
 * @param {Size} size
 */
export function resize(canvas, { width, height }) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/**
 * @param {Canvas} canvas
 * @param {ImageData} image
 */
export function paint(canvas, image) {
  resize(canvas, image);
  const brush = canvas.getContext("2d", { alpha: false, willReadFrequently: true }); // so not on the GPU
  /** @type {CanvasImageData} */ (brush).putImageData(image, 0, 0);
}

/**
 * A canvas ignores the alpha that a shader writes, so a captured frame must too.
 * @param {ImageData} image
 */
export function opaque(image) {
  const { data } = image;
  for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = 255;
  return image;
}
