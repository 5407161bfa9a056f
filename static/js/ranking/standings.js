// The table of ratings, with each interval plotted in its row.

import { el, svg } from "../dom.js";
import { dollars, known, percent, seconds } from "../format.js";
import { duelsOf } from "./links.js";
import { ratingScale } from "./scale.js";

/** @import { Leaderboard, Standing } from "./records.js" */

/** @type {[title: string, meaning: string, figure: (standing: Standing) => string | null][]} */
const FIGURES = [
  ["W-L-T", "Wins, losses and ties", (s) => `${s.wins}-${s.losses}-${s.ties}`],
  ["failed", "Answers that drew no moving picture", (s) => known(s.failure_rate, percent)],
  ["errors", "Calls that the provider failed; never a loss", (s) => known(s.provider_error_rate, percent)],
  ["time", "Median time to answer", (s) => known(s.answer_s, seconds)],
  ["cost", "Mean cost of an answer; ~ marks a guessed price", cost],
];

/** @param {Leaderboard} board */
export function standingsTable({ kind, standings }) {
  const scale = ratingScale(standings);
  const x = (/** @type {number} */ rating) => `${(scale.at(rating) * 100).toFixed(2)}%`;
  const axis = svg("svg", { "aria-hidden": "true" }, ...scale.ticks.map((at) => svg("text", { x: x(at), y: "70%" }, at)));

  /** @param {Standing} standing */
  const plot = ({ low, rating, high }) =>
    svg(
      "svg",
      { "aria-hidden": "true" },
      ...scale.ticks.map((at) => svg("line", { class: "grid", x1: x(at), x2: x(at), y1: 0, y2: "100%" })),
      svg("line", { class: "interval", x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
      svg("circle", { cx: x(rating), cy: "50%", r: 5 }),
    );

  const rows = standings.map((standing, place) => {
    const href = duelsOf(kind, standing.name);
    // The name is the row's one stop for the keyboard; the other links go to the same place.
    const link = (/** @type {Node | string} */ content) => el("a", { href, tabindex: -1 }, content);
    const range = `${Math.round(standing.low)} to ${Math.round(standing.high)}`;
    return el(
      "tr",
      {},
      el("td", { class: "rank number dim" }, place + 1),
      el("th", { scope: "row" }, el("a", { href }, standing.name)),
      el("td", { class: "rating number" }, link(`${Math.round(standing.rating)}`)),
      el("td", { class: "range number dim", "data-title": "95%" }, link(range)),
      el("td", { class: "plot" }, el("a", { href, tabindex: -1, "aria-label": range }, plot(standing))),
      ...FIGURES.map(([title, , figure]) =>
        el("td", { class: "number", "data-title": title }, link(figure(standing) ?? "n/a")),
      ),
    );
  });

  const head = el(
    "tr",
    {},
    el("th", { class: "number" }, "#"),
    el("th", {}, "model"),
    el("th", { class: "number" }, "rating"),
    el("th", { class: "number" }, "95% interval"),
    el("td", { class: "plot" }, axis),
    ...FIGURES.map(([title, meaning]) => el("th", { class: "number", title: meaning }, title)),
  );
  return el("table", { class: "standings" }, el("thead", {}, head), el("tbody", {}, ...rows));
}

/**
 * Each model without its provider, unless that is all that tells it from another.
 * @param {Standing[]} standings
 */
export function shortNames(standings) {
  const tails = standings.map(({ name }) => name.slice(name.lastIndexOf("/") + 1));
  return tails.map((tail, place) => (tails.indexOf(tail) === tails.lastIndexOf(tail) ? tail : standings[place].name));
}

/** @param {Standing} standing */
export function cost({ cost_usd, cost_estimated }) {
  return known(cost_usd, (usd) => (usd === 0 ? "free" : `${cost_estimated ? "~" : ""}${dollars(usd)}`));
}
