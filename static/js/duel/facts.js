// The figures under a corner: what its answer took, what it wrote, and the automatic measures.

import { el } from "../dom.js";
import { bytes, count, dollars, known, percent, seconds } from "../format.js";

/** @import { Corner, Measures } from "../records.js" */
/** @typedef {[label: string, value: string | null]} Fact */

/**
 * @param {Corner} corner
 * @returns {Fact[]}
 */
export function cornerFacts(corner) {
  /** @type {Fact[]} */
  const run = [
    ["output", known(corner.bytes, bytes)],
    ["ran", known(corner.duration_s, seconds)],
    ["exit", corner.exit_code ? String(corner.exit_code) : null],
  ];
  if (corner.source !== "model" || corner.answer_s === null) return run;
  return [
    ...run,
    ["first token", known(corner.first_token_s, seconds)],
    ["answer", seconds(corner.answer_s)],
    ["tokens", known(corner.completion_tokens, count) ?? "n/a"],
    ["reasoning", corner.reasoning_tokens ? count(corner.reasoning_tokens) : "n/a"],
    [corner.cost_estimated ? "estimated cost" : "cost", known(corner.cost_usd, dollars)],
  ];
}

/**
 * @param {Measures} measures
 * @returns {Fact[]}
 */
export const measureFacts = (measures) => [
  ["interest", percent(measures.interest)],
  ["fps", known(measures.fps, (fps) => fps.toFixed(0))],
  ["coverage", percent(measures.coverage)],
  ["colours", count(measures.colours)],
  ["motion", percent(measures.motion)],
  ["flicker", known(measures.flicker, percent)],
  ["jitter", known(measures.jitter_ms, (ms) => `${ms.toFixed(1)} ms`)],
  ["off 5 s by", known(measures.duration_error_s, (error) => `${Math.abs(error).toFixed(2)} s`)],
  ["malformed", known(measures.malformed, count)],
  ["scrolls", known(measures.scrolls, count)],
  ["restored", known(measures.restored, (restored) => (restored ? "yes" : "no"))],
];

/** @param {Fact[]} facts */
export const factItems = (facts) =>
  facts.map(([label, value]) => value !== null && el("div", {}, el("dt", {}, label), el("dd", {}, value)));
