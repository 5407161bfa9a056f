// Stored duels, a page at a time. The page's query is the API's, so any figure elsewhere can link to its duels.

import { api, ApiError } from "./api.js";
import { fill, find } from "./dom.js";
import { duelCard } from "./duel/card.js";

/** @import { History } from "./records.js" */

const PAGE_SIZE = 24;

// The form submits its empty fields too.
const query = new URLSearchParams([...new URLSearchParams(location.search)].filter(([, value]) => value !== ""));
const filters = find("#filters", HTMLFormElement);
for (const field of filters.elements) {
  if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) field.value = query.get(field.name) ?? "";
}

try {
  const asked = new URLSearchParams({ limit: `${PAGE_SIZE}`, ...Object.fromEntries(query) });
  /** @type {History} */
  const { duels, next } = await api.get(`api/duels?${asked}`);
  fill(find("#duels"), duels.map(duelCard));
  if (duels.length === 0) say(query.size ? "No duel matches." : "No duel has been held yet.");
  if (next) offerPage("#older", next);
  if (query.has("before")) offerPage("#newest", null);
} catch (error) {
  if (!(error instanceof ApiError)) throw error;
  say(error.message);
}

/** @param {string} message */
function say(message) {
  Object.assign(find("#nothing"), { textContent: message, hidden: false });
}

/**
 * @param {string} selector
 * @param {string | null} before
 */
function offerPage(selector, before) {
  const target = new URLSearchParams(query);
  if (before) target.set("before", before);
  else target.delete("before");
  Object.assign(find(selector), { href: `duels?${target}`, hidden: false });
}
