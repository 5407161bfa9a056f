// Numbered lines of code, with the offending ones marked.

import { el } from "../dom.js";
import { count } from "../format.js";
import { highlighted, plainSpan, spansOf } from "./highlight.js";

/** @import { Child } from "../dom.js" */
/** @import { Kind } from "../records.js" */
/** @import { Span } from "./highlight.js" */

export const LINES_AT_ONCE = 400;
const MOST_SPANS_A_LINE = 1000;
const EXCERPT = { lines: 3, chars: 200 };

/**
 * @param {number} number
 * @param {Child[]} content
 * @param {string} [mark] a class, which also sets the sign in the margin
 */
export const line = (number, content, mark = "") =>
  el("div", { class: `line ${mark}`, "data-number": number }, el("code", {}, ...content));

/**
 * A minified script is one line of a hundred thousand tokens, so past a point it goes uncoloured.
 * @param {Span[]} spans
 * @param {(span: Span) => Child} [render]
 */
export function lineContent(spans, render = plainSpan) {
  const rest = spans.slice(MOST_SPANS_A_LINE).map(([text]) => text);
  return [...spans.slice(0, MOST_SPANS_A_LINE).map(render), rest.join("")];
}

/**
 * A scrolling box that builds its rows a batch at a time, so that code at the size limit opens at once.
 * @template Item
 * @param {string} label
 * @param {Item[]} items
 * @param {(item: Item, index: number) => Node} render
 */
export function codeBox(label, items, render) {
  const box = el("div", { class: "listing", tabindex: 0, role: "group", "aria-label": label });
  const more = el("button", { class: "small more", onclick: extend });
  let shown = 0;
  function extend() {
    more.before(...items.slice(shown, shown + LINES_AT_ONCE).map((item, at) => render(item, shown + at)));
    shown += LINES_AT_ONCE;
    more.textContent = `${count(items.length - shown)} more lines`;
    if (shown >= items.length) more.remove();
  }
  box.append(more);
  extend();
  new IntersectionObserver(([entry]) => entry.isIntersecting && extend(), { root: box }).observe(more);
  return box;
}

/**
 * @param {string} label
 * @param {string} code
 * @param {Kind} kind
 * @param {number[]} errorLines
 */
export function listing(label, code, kind, errorLines) {
  /** @type {Span[][]} */
  const lines = [[]];
  for (const [text, style] of spansOf(code.trimEnd(), kind)) {
    text.split("\n").forEach((part, at) => (at ? lines.push([[part, style]]) : lines.at(-1)?.push([part, style])));
  }
  const box = codeBox(label, lines, (spans, at) =>
    line(at + 1, lineContent(spans), errorLines.includes(at + 1) ? "offending" : ""),
  );
  const offending = box.querySelector(".offending");
  if (offending instanceof HTMLElement) {
    const laidOut = new ResizeObserver(() => {
      box.scrollTop = offending.offsetTop - box.clientHeight / 2;
      laidOut.disconnect();
    });
    laidOut.observe(box);
  }
  return box;
}

/**
 * Only the first few lines that were complained of, or null if there are none.
 * @param {string} code
 * @param {Kind} kind
 * @param {number[]} errorLines
 */
export function offendingLines(code, kind, errorLines) {
  if (errorLines.length === 0) return null;
  const lines = code.split("\n");
  const excerpt = errorLines.slice(0, EXCERPT.lines).map((number) => {
    const text = (lines[number - 1] ?? "").trim().slice(0, EXCERPT.chars);
    return line(number, highlighted(text, kind), "offending");
  });
  return el("div", { class: "excerpt" }, ...excerpt);
}
