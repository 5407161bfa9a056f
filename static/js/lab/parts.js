// The wording and small pieces that the tabs share.

import { el, fill } from "../dom.js";
import { count } from "../format.js";
import { badge } from "../labels.js";

/** @import { Child } from "../dom.js" */
/** @import { League, Route } from "./records.js" */

/** @type {Record<string, string>} */
export const RUNGS = {
  check: "by a check",
  agree: "by agreement",
  judge: "by a judge (model-labelled)",
  pick: "by your pick",
  pending: "waiting for your pick",
  error: "failed",
};

const VERDICTS = {
  best: ["best", "good"],
  equivalent_cheaper: ["even, and cheaper", "good"],
  home_only: ["Home Only", ""],
  provisional: ["provisional", "warn"],
};

/** @param {string} name such as video_script */
export const spoken = (name) => name.replaceAll("_", " ");

/** @param {League} league */
export const leagueName = ({ domain, kind, weight }) =>
  [domain, spoken(kind), weight].filter((part) => part !== "*").join(" / ") || "all tasks";

/** @param {string} domain */
export const domainName = (domain) => (domain === "*" ? "every domain" : domain);

/**
 * "12 by a check, 3 by your pick"
 * @param {Record<string, number>} counts
 * @param {Record<string, string>} [wording]
 */
export const tally = (counts, wording = {}) =>
  Object.entries(counts)
    .sort(([, first], [, second]) => second - first)
    .map(([name, value]) => `${count(value)} ${wording[name] ?? name}`)
    .join(", ");

/** @param {Route} route */
export const verdictBadge = ({ verdict }) => badge(VERDICTS[verdict][0], VERDICTS[verdict][1]);

/** @param {string} text */
export const nothing = (text) => el("p", { class: "empty" }, text);

/**
 * @param {Child[][]} items
 * @param {string} whenEmpty
 */
export const list = (items, whenEmpty, itemClass = "row spread") =>
  items.length
    ? el("ul", { class: "items" }, ...items.map((item) => el("li", { class: itemClass }, ...item)))
    : nothing(whenEmpty);

/**
 * @param {string} title
 * @param {string} value
 * @param {string} detail
 */
export const figure = (title, value, detail) =>
  el("div", { class: "panel" }, el("dt", {}, title), el("dd", {}, value), el("dd", {}, detail));

/**
 * Replaces a menu's options, keeping the choice if it is still among them.
 * @param {HTMLSelectElement} select
 * @param {string[][]} options each a value and, if it differs, a label
 */
export function offer(select, options) {
  const chosen = select.value;
  fill(select, options.map(([value, label = value]) => el("option", { value, selected: value === chosen }, label)));
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} domains
 */
export const offerDomains = (select, domains) => offer(select, [["", "Any domain"], ...domains.map((it) => [it])]);
