// The presenter's state. It lives on the server, so reloading the page, or opening two, loses nothing.

import { api, ApiError, request } from "../api.js";
import { attempt } from "../toast.js";

/** @import { Desk, Settings } from "../records.js" */

const POLL_MS = 2000;
const SAVE_AFTER_MS = 300;
const KEEPALIVE_CHARS = 16_000; // browsers finish a request for a closed page only up to 64 kB

/** Fires "change" after each refresh, and "settings" when another page has changed those. */
export class DeskLink extends EventTarget {
  /** @type {Partial<Settings> | null} */
  #unsaved = null;
  #timer = 0;
  /** Requests go one at a time, so that an old answer never overwrites a newer one. */
  #turn = Promise.resolve();

  /** @param {Desk} state */
  constructor(state) {
    super();
    this.state = state;
    this.#poll();
    addEventListener("pagehide", () => this.#save());
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
  }

  refresh() {
    return this.#inTurn(async () => {
      /** @type {Desk} */
      const state = await api.get("api/presenter");
      const changedElsewhere = JSON.stringify(state.settings) !== JSON.stringify(this.state.settings);
      this.state = state;
      if (changedElsewhere && !this.#unsaved) this.dispatchEvent(new Event("settings"));
      this.dispatchEvent(new Event("change"));
    });
  }

  /**
   * Awaits one of the presenter's requests, telling them if it is refused, and then what came of it.
   * @param {Promise<unknown>} work
   */
  async act(work) {
    await attempt(work);
    await this.refresh();
  }

  /** @param {Partial<Settings>} change */
  change(change) {
    this.#unsaved = { ...this.#unsaved, ...change };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#inTurn(() => attempt(this.#save())), SAVE_AFTER_MS);
  }

  async #save() {
    const change = this.#unsaved;
    if (!change) return;
    const body = JSON.stringify({ ...this.state.settings, ...change });
    const init = { method: "PUT", body, keepalive: body.length < KEEPALIVE_CHARS };
    this.state.settings = await (await request("api/presenter/settings", init)).json();
    if (this.#unsaved === change) this.#unsaved = null;
  }

  #poll() {
    setTimeout(async () => {
      if (!document.hidden) await this.refresh();
      this.#poll();
    }, POLL_MS);
  }

  /** @param {() => Promise<unknown>} step */
  #inTurn(step) {
    /** @param {unknown} error */
    const onFailure = (error) => {
      if (!(error instanceof ApiError)) reportError(error);
      else if (error.status === 401) location.reload(); // the token was rotated; an outage shows in the masthead
    };
    return (this.#turn = this.#turn.then(step).then(() => {}, onFailure));
  }
}
