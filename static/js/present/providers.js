// The providers that the server knows, shared by both corners' pickers. Listing them calls none of them.

import { api } from "../api.js";

/**
 * @typedef {object} Provider
 * @property {string} name
 * @property {string} label
 * @property {string} base_url
 * @property {boolean} local
 * @property {"saved" | "environment" | null} key
 * @property {string | null} problem
 */

/** @param {string} name */
export const providerPath = (name) => `api/providers/${encodeURIComponent(name)}`;

/** Fires "change". */
export class Providers extends EventTarget {
  /** @type {Provider[]} */
  all = [];

  /** @param {string} name */
  named(name) {
    return this.all.find((provider) => provider.name === name);
  }

  async load() {
    this.all = (await api.get("api/providers")).providers;
    this.dispatchEvent(new Event("change"));
  }
}
