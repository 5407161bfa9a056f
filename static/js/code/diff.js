// The server's token-level diff, side by side or inline.

import { el } from "../dom.js";
import { count, percent, plural } from "../format.js";
import { plainSpan } from "./highlight.js";
import { codeBox, line, lineContent, LINES_AT_ONCE } from "./listing.js";

/** @import { Span } from "./highlight.js" */
/** @typedef {{ number: number, spans: Span[] }} Line */
/** @typedef {{ changed: boolean, before: Line | null, after: Line | null }} Row */
/** @typedef {{ added: number, removed: number, similarity: number, coarse: boolean, rows: Row[] }} Diff */

const CONTEXT_LINES = 2;

/**
 * @param {Diff} diff
 * @param {[string, string]} titles of the two versions
 * @param {boolean} inline
 */
export function diffView(diff, [first, second], inline) {
  const summary = el(
    "p",
    { class: "diff-summary" },
    el("span", { class: "removed" }, `− ${plural(diff.removed, "token")} only in ${first}`),
    el("span", { class: "added" }, `+ ${count(diff.added)} only in ${second}`),
    el("span", { class: "dim" }, `${percent(diff.similarity)} alike`, diff.coarse && "; some stretches are marked whole"),
  );
  const label = `${first} against ${second}`;
  const render = inline ? inlineLine : pair;
  const items = folded(inline ? [...inlineRows(diff.rows)] : diff.rows);
  const rows = codeBox(label, items, (item) => (Array.isArray(item) ? fold(item, render) : render(item)));
  return el("div", { class: "stack" }, summary, rows);
}

/**
 * Gathers the rows that are far from any change into arrays.
 * @param {Row[]} rows
 */
function folded(rows) {
  /** @type {(Row | Row[])[]} */
  const items = [];
  rows.forEach((row, at) => {
    const last = items.at(-1);
    if (rows.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(({ changed }) => changed)) items.push(row);
    else if (Array.isArray(last) && last.length < LINES_AT_ONCE) last.push(row);
    else items.push([row]);
  });
  return items.flatMap((item) => (Array.isArray(item) && item.length <= CONTEXT_LINES ? item : [item]));
}

/**
 * @param {Row[]} rows
 * @param {(row: Row) => Node} render
 */
function fold(rows, render) {
  const button = el("button", { class: "fold" }, `${plural(rows.length, "line")} the same`);
  button.addEventListener("click", () => button.replaceWith(...rows.map(render)));
  return button;
}

/** @param {Row} row */
const pair = ({ changed, before, after }) =>
  el("div", { class: "pair" }, half(before, changed && "removed"), half(after, changed && "added"));

/** @param {Row} row */
const inlineLine = ({ changed, before, after }) =>
  after ? half(after, changed && "added") : half(before, changed && "removed");

/**
 * @param {Line | null} content
 * @param {"added" | "removed" | false} change
 */
function half(content, change) {
  if (!content) return el("div", { class: "line absent" });
  /** @param {Span} span */
  const render = (span) => (span[2] ? el(change === "added" ? "ins" : "del", {}, plainSpan(span)) : plainSpan(span));
  return line(content.number, lineContent(content.spans, render), change || "");
}

/**
 * Each run of changed rows becomes all of its old lines, then all of its new ones.
 * @param {Row[]} rows
 * @returns {Generator<Row>}
 */
function* inlineRows(rows) {
  /** @type {Row[]} */
  let added = [];
  for (const row of rows) {
    if (row.changed) {
      if (row.before) yield { ...row, after: null };
      if (row.after) added.push({ ...row, before: null });
    } else {
      yield* added;
      added = [];
      yield row;
    }
  }
  yield* added;
}
