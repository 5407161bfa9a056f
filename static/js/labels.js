// The small labels and messages that every page has.

import { el } from "./dom.js";

/** @param {string} text */
export const badge = (text, tone = "") => el("span", { class: `badge ${tone}` }, text);

/** @param {string[]} messages */
export const notices = (messages, tone = "warn") => messages.map((text) => el("p", { class: `notice ${tone}` }, text));
