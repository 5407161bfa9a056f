// The latest overview of the vault, which every tab draws from.

import { api, ApiError } from "../api.js";

/** @import { Overview } from "./records.js" */

/** Fires "change" after each `refresh`. */
export const vault = Object.assign(new EventTarget(), {
  /** @type {Overview | null} */
  overview: null,
  /** Why the overview could not be had, such as a damaged settings file. */
  failure: "",
});

let latest = 0;

export async function refresh() {
  const turn = ++latest;
  try {
    const overview = await api.get("api/lab/overview");
    if (turn === latest) Object.assign(vault, { overview, failure: "" });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (turn === latest) vault.failure = error.message;
  }
  if (turn === latest) vault.dispatchEvent(new Event("change"));
}

/** @param {string} recipeId */
export const nameOf = (recipeId) => vault.overview?.recipes.find(({ id }) => id === recipeId)?.label || recipeId;

/** @param {Overview} overview */
export const domainsOf = ({ leagues }) => [...new Set(leagues.slice(1).map(({ league }) => league.domain))];
