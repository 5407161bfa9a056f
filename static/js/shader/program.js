// What the two languages have in common: compiling gives a Program, or the compiler's complaints.

/** The seconds of `u_time` that the referee tries, and so the only ones that a viewer's GPU is given. */
export const PLAY_S = 5;

/** @typedef {"glsl" | "wgsl"} Language */
/** @typedef {HTMLCanvasElement | OffscreenCanvas} Canvas */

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
 * @typedef {object} Program Both methods draw the whole canvas, at its present size, with `u_time` at `t`.
 * @property {(t: number) => Promise<void>} draw Shows the frame. Resolves once the GPU has finished it.
 * @property {(t: number) => Promise<ImageData>} capture Returns the frame's pixels, all opaque.
 */

/** The browser cannot run this language at all. The message says so in a viewer's words. */
export class Unsupported extends Error {}

/**
 * A canvas ignores the alpha that a shader writes, so a captured frame must too.
 * @param {ImageData} image
 */
export function opaque(image) {
  const { data } = image;
  for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = 255;
  return image;
}
