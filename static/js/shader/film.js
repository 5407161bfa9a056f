// Films a shader: as large and as smooth as the renderer's speed and the download's size allow.

import { PLAY_S } from "./program.js";
import { FAIR_QUALITY, FOOTAGE_BYTES, Reel, compress } from "./reel.js";

/** @import { Footage } from "./reel.js" */
/** @import { Program, Size } from "./program.js" */
/** @typedef {Program["capture"]} Camera */

const FPS = 25;
const FRAMES = PLAY_S * FPS;
// 5:3, the shape of a terminal pane.
const SIZES = [100, 160, 240, 320, 400, 480, 560, 640].map((width) => ({ width, height: (width * 3) / 5 }));
const FAIR_WIDTH = 320; // up to here, a larger picture is worth a longer wait
const SAMPLE_TIMES = [0.9, 2.5, 4.1];
const HEAVY_MS_PER_COLUMN = 2.5;

/**
 * `heavy` means that even small frames of it are slow, so that it should be kept from viewers' GPUs.
 * @param {Camera} camera
 * @param {number} filmingS
 * @returns {Promise<{footage: Footage, heavy: boolean}>}
 */
export async function film(camera, filmingS) {
  await camera(0, SIZES[0]); // drivers finish compiling in the first draw
  const { size, frameMs } = await chooseSize(camera, (filmingS * 1000) / FRAMES);
  const reel = new Reel(size);
  const endsAt = performance.now() + 3 * filmingS * 1000;
  const framesMs = [frameMs];
  for (let frame = 0; frame < FRAMES; ) {
    const began = performance.now();
    await reel.add(frame / FPS, await camera(frame / FPS, size), FRAMES - frame);
    framesMs.push(performance.now() - began);
    // Frames are left out, evenly, when time or bytes would run out. One hiccup is not a reason.
    const timeFor = (endsAt - performance.now()) / Math.min(...framesMs.slice(-3));
    const affordable = Math.max(1, Math.min(timeFor, reel.roomFor));
    frame += Math.max(1, Math.floor((FRAMES - 1 - frame) / affordable));
  }
  const slowFrames = framesMs.filter((ms) => ms > HEAVY_MS_PER_COLUMN * size.width);
  return { footage: reel.footage, heavy: slowFrames.length > 2 };
}

/**
 * Climbs from the smallest size, so that a heavy shader is never given a large frame.
 * @param {Camera} camera
 * @param {number} usualMs For one frame.
 */
async function chooseSize(camera, usualMs) {
  let chosen = null;
  for (const size of SIZES) {
    const allowedMs = (size.width <= FAIR_WIDTH ? 2.5 : 1) * usualMs;
    const cost = await sample(camera, size, allowedMs);
    if (cost.frameMs > allowedMs || cost.frameBytes > FOOTAGE_BYTES / FRAMES) return chosen ?? cost;
    chosen = cost;
  }
  return /** @type {{size: Size, frameMs: number}} */ (chosen);
}

/**
 * The time is the best of the samples, since other work on the machine can only add to it.
 * @param {Camera} camera
 * @param {Size} size
 * @param {number} allowedMs
 */
async function sample(camera, size, allowedMs) {
  const cost = { size, frameMs: Infinity, frameBytes: 0 };
  for (const t of SAMPLE_TIMES) {
    const began = performance.now();
    const picture = await compress(await camera(t, size), FAIR_QUALITY);
    cost.frameMs = Math.min(cost.frameMs, performance.now() - began);
    cost.frameBytes += picture.size / SAMPLE_TIMES.length;
    if (cost.frameMs > 20 * allowedMs) break;
  }
  return cost;
}
