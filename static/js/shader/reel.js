// Compresses frames into footage, steering their quality so that all of them fit in FOOTAGE_BYTES.

import { paint } from "./program.js";

/** @import { Size } from "./program.js" */
/** @typedef {Size & {times: number[], frames: string[]}} Footage Frames are base64. */

export const FOOTAGE_BYTES = 1_000_000; // base64 adds a third
export const FAIR_QUALITY = 0.4;
const LEAST_QUALITY = 0.1;
const MOST_QUALITY = 0.85;

export class Reel {
  /** How many more frames like the last would fit, once lowering the quality can no longer help. */
  roomFor = Infinity;
  #quality = FAIR_QUALITY;
  #bytesLeft = FOOTAGE_BYTES;
  /** @type {ImageData | null} */
  #last = null;

  /** @param {Size} size */
  constructor(size) {
    /** @type {Footage} */
    this.footage = { ...size, times: [], frames: [] };
  }

  /**
   * A frame that repeats the one before is not kept, since that one stays on show.
   * @param {number} t
   * @param {ImageData} image
   * @param {number} framesLeft Including this one.
   */
  async add(t, image, framesLeft) {
    if (this.#last?.data.every((value, at) => value === image.data[at])) return;
    this.#last = image;
    const picture = await compress(image, this.#quality);
    const fitting = this.#bytesLeft / picture.size;
    this.roomFor = this.#quality === LEAST_QUALITY ? fitting - 1 : Infinity;
    this.#quality = Math.min(MOST_QUALITY, Math.max(LEAST_QUALITY, (this.#quality * fitting) / framesLeft));
    if (fitting < 1) return;
    this.#bytesLeft -= picture.size;
    this.footage.times.push(t);
    this.footage.frames.push(await base64(picture));
  }
}

const easel = new OffscreenCanvas(1, 1);

/**
 * @param {ImageData} image
 * @param {number} quality
 */
export async function compress(image, quality) {
  paint(easel, image);
  const webp = await easel.convertToBlob({ type: "image/webp", quality });
  // Safari cannot write WebP, and hands back a PNG.
  return webp.type === "image/webp" ? webp : easel.convertToBlob({ type: "image/jpeg", quality });
}

/** @param {Blob} blob */
async function base64(blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
