// Films a shader: as large and as smooth as the renderer's speed and the download's size allow.

import { PLAY_S } from "./program.js";

/** @typedef {{width: number, height: number, times: number[], frames: string[]}} Footage Frames are base64. */
/** @typedef {(t: number, width: number, height: number) => Promise<ImageData>} Camera */

const FPS = 25;
const FRAMES = PLAY_S * FPS;
const WIDTHS = [100, 160, 240, 320, 400, 480, 560, 640];
const ASPECT = 5 / 3; // that of a terminal pane
const FAIR_WIDTH = 320; // worth a longer wait
const FOOTAGE_BYTES = 1_000_000; // before base64
const QUALITY = { least: 0.1, fair: 0.4, most: 0.85 };
const HEAVY_MS = 250; // for one frame at the smallest size

/**
 * `heavy` means that even a thumbnail of it is slow, so that it should be kept from viewers' GPUs.
 * @param {Camera} camera
 * @param {number} filmingS
 * @returns {Promise<{footage: Footage, heavy: boolean}>}
 */
export async function film(camera, filmingS) {
  await camera(0, WIDTHS[0], WIDTHS[0] / ASPECT); // drivers finish compiling in the first draw
  const width = await chooseWidth(camera, filmingS * 1000);
  const height = width / ASPECT;
  /** @type {Footage} */
  const footage = { width, height, times: [], frames: [] };
  const endsAt = performance.now() + 3 * filmingS * 1000;
  const reel = new Reel();
  let slowFrames = 0;
  for (let frame = 0; frame < FRAMES; ) {
    const began = performance.now();
    const image = await camera(frame / FPS, width, height);
    slowFrames += Number(performance.now() - began > (HEAVY_MS * width) / WIDTHS[0]);
    footage.times.push(frame / FPS);
    footage.frames.push(await reel.add(image, FRAMES - frame));
    frame += stride(FRAMES - frame - 1, performance.now() - began, endsAt - performance.now());
  }
  return { footage, heavy: slowFrames > footage.times.length / 10 };
}

/**
 * How far to step so as to finish in time: 1, unless frames must be left out.
 * @param {number} framesLeft
 * @param {number} frameMs
 * @param {number} msLeft
 */
function stride(framesLeft, frameMs, msLeft) {
  const affordable = Math.max(1, msLeft / frameMs);
  return Math.max(1, Math.floor(framesLeft / affordable));
}

/**
 * Climbs from the smallest size, so that a heavy shader is never given a large frame.
 * @param {Camera} camera
 * @param {number} filmingMs
 */
async function chooseWidth(camera, filmingMs) {
  let chosen = WIDTHS[0];
  for (const width of WIDTHS) {
    const allowedMs = ((width <= FAIR_WIDTH ? 2.5 : 1) * filmingMs) / FRAMES;
    const { frameMs, frameBytes } = await sample(camera, width, allowedMs);
    if (frameMs > allowedMs || frameBytes > FOOTAGE_BYTES / FRAMES) break;
    chosen = width;
  }
  return chosen;
}

/**
 * The time is the best of three, since other work on the machine can only add to it.
 * @param {Camera} camera
 * @param {number} width
 * @param {number} allowedMs
 */
async function sample(camera, width, allowedMs) {
  let frameMs = Infinity;
  let frameBytes = 0;
  for (const t of [0.9, 2.5, 4.1]) {
    const began = performance.now();
    const picture = await compress(await camera(t, width, width / ASPECT), QUALITY.fair);
    frameMs = Math.min(frameMs, performance.now() - began);
    frameBytes += picture.size / 3;
    if (frameMs > 100 * allowedMs) break;
  }
  return { frameMs, frameBytes };
}

/** Compresses frames, steering the quality so that they add up to FOOTAGE_BYTES at most. */
class Reel {
  #quality = QUALITY.fair;
  #bytesLeft = FOOTAGE_BYTES;

  /**
   * @param {ImageData} image
   * @param {number} framesLeft Including this one.
   */
  async add(image, framesLeft) {
    const picture = await compress(image, this.#quality);
    const room = this.#bytesLeft / framesLeft / picture.size;
    this.#quality = Math.min(QUALITY.most, Math.max(QUALITY.least, this.#quality * Math.max(room, 0)));
    this.#bytesLeft -= picture.size;
    return base64(picture);
  }
}

const easel = new OffscreenCanvas(1, 1);
const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (
  easel.getContext("2d", { alpha: false, willReadFrequently: true })
);

/**
 * @param {ImageData} image
 * @param {number} quality
 */
async function compress(image, quality) {
  if (easel.width !== image.width) Object.assign(easel, { width: image.width, height: image.height });
  brush.putImageData(image, 0, 0);
  const webp = await easel.convertToBlob({ type: "image/webp", quality });
  // Safari cannot write WebP, and hands back a PNG.
  return webp.type === "image/webp" ? webp : easel.convertToBlob({ type: "image/jpeg", quality });
}

/** @param {Blob} blob */
async function base64(blob) {
  return btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}
