// Code as coloured spans. Prism (see parts/arena-head.html) only cuts it into tokens; it writes no HTML.

import { el } from "../dom.js";

/** @import { Kind } from "../records.js" */
/** @typedef {[text: string, style: string, changed?: boolean]} Span The styles are those of the server's diff. */

/** @type {Record<Kind, string>} */
const GRAMMARS = { terminal: "javascript", glsl: "glsl", wgsl: "wgsl" };

/** @type {Record<string, string>} */
const STYLES = {
  keyword: "keyword", boolean: "keyword", macro: "keyword", attribute: "keyword",
  function: "builtin", builtin: "builtin", "class-name": "builtin", "function-calls": "builtin",
  string: "string", "template-string": "string", regex: "string",
  number: "number", "decimal-float-literal": "number", "int-literal": "number",
  comment: "comment", operator: "operator",
};

// Some of Prism's patterns take quadratic time on hostile input, so it is given a stretch at a time.
const STRETCH = /[^]{1,4000}(?:\n|$)|[^]{1,4000}/g;

/**
 * @param {string} code
 * @param {Kind} kind
 * @returns {Span[]}
 */
export function spansOf(code, kind) {
  const grammar = Prism.languages[GRAMMARS[kind]];
  return (code.match(STRETCH) ?? []).flatMap((stretch) => flatten(Prism.tokenize(stretch, grammar), ""));
}

/**
 * @param {Prism.TokenStream} tokens
 * @param {string} style
 * @returns {Span[]}
 */
function flatten(tokens, style) {
  if (typeof tokens === "string") return [[tokens, style]];
  if (Array.isArray(tokens)) return tokens.flatMap((token) => flatten(token, style));
  return flatten(tokens.content, STYLES[tokens.type] ?? style);
}

/** @param {Span} span */
export const plainSpan = ([text, style]) => (style ? el("span", { class: `code-${style}` }, text) : text);

/**
 * @param {string} code
 * @param {Kind} kind
 */
export const highlighted = (code, kind) => spansOf(code, kind).map(plainSpan);
