// Axes for the plots.

/** @import { Standing } from "./records.js" */

/**
 * A range that holds every interval, with round ticks. `at` gives a rating's place in it, from 0 to 1.
 * @param {Standing[]} standings
 */
export function ratingScale(standings) {
  const lowest = Math.min(...standings.map((standing) => standing.low));
  const highest = Math.max(...standings.map((standing) => standing.high));
  const step = [10, 25, 50, 100, 200, 250, 500].find((size) => (highest - lowest) / size <= 6) ?? 1000;
  const margin = (highest - lowest) * 0.03;
  const ticks = [];
  for (let tick = Math.ceil(lowest / step) * step; tick <= highest; tick += step) ticks.push(tick);
  return { ticks, at: (/** @type {number} */ rating) => (rating - lowest + margin) / (highest - lowest + 2 * margin) };
}

/**
 * Whole powers of ten around some positive values.
 * @param {number[]} values
 */
export function logScale(values) {
  const first = Math.floor(Math.log10(Math.min(...values)));
  const last = Math.floor(Math.log10(Math.max(...values))) + 1;
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index)),
    at: (/** @type {number} */ value) => (Math.log10(value) - first) / (last - first),
  };
}
