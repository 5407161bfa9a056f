// How often each model's shaders compile, in GLSL and in WGSL side by side.

import { api } from "../api.js";
import { el, svg } from "../dom.js";
import { percent } from "../format.js";
import { duelsOf } from "./links.js";

/** @import { Leaderboard, Tally } from "./records.js" */

const LANGUAGES = /** @type {const} */ (["glsl", "wgsl"]);
const OUTCOMES = /** @type {const} */ ([
  ["first_time", "compiled first time", "good"],
  ["repaired", "repaired", "warn"],
  ["failed", "failed", "bad"],
]);

/** A panel, which is hidden if no model has written a shader. */
export async function tallyTable() {
  /** @type {Leaderboard[]} */
  const boards = await Promise.all(LANGUAGES.map((kind) => api.get(`api/leaderboard?kind=${kind}`)));
  const names = [...new Set(boards.flatMap((board) => board.tallies.map((tally) => tally.name)))].sort();

  /**
   * @param {string} title
   * @param {string} [model] every model, if left out
   */
  const row = (title, model) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, title),
      ...boards.map(({ kind, tallies }) =>
        el("td", {}, summary(tallies.filter(({ name }) => !model || name === model), duelsOf(kind, model))),
      ),
    );

  const head = el("tr", {}, el("th", {}, "model"), ...LANGUAGES.map((language) => el("th", {}, language)));
  return el(
    "section",
    { class: "panel stack compiling", hidden: names.length === 0, "aria-label": "Shaders that compiled" },
    el("h2", {}, "Does it compile?"),
    el("p", { class: "row" }, ...OUTCOMES.map(([, title, tone]) => el("span", { class: tone }, `■ ${title}`))),
    el(
      "table",
      {},
      el("thead", {}, head),
      el("tbody", {}, ...names.map((name) => row(name, name))),
      names.length > 1 && el("tfoot", {}, row("all models")),
    ),
  );
}

/**
 * @param {Tally[]} tallies
 * @param {string} href
 */
function summary(tallies, href) {
  const counts = OUTCOMES.map(([key]) => tallies.reduce((sum, tally) => sum + tally[key], 0));
  const total = counts[0] + counts[1] + counts[2];
  if (total === 0) return el("span", { class: "dim" }, "none yet");
  const starts = [0, counts[0], counts[0] + counts[1]];
  const bars = OUTCOMES.map(([, , tone], i) => svg("rect", { class: tone, x: starts[i], width: counts[i], height: 1 }));
  return el(
    "a",
    { href, title: OUTCOMES.map(([, title], i) => `${counts[i]} ${title}`).join(", ") },
    el(
      "span",
      { class: "row" },
      ...OUTCOMES.map(([, title, tone], i) => el("span", { class: tone }, counts[i], el("span", { class: "unseen" }, ` ${title}`))),
      el("span", { class: "dim" }, `${percent(counts[0] / total)} first time`),
    ),
    svg("svg", { viewBox: `0 0 ${total} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, ...bars),
  );
}
