// The latest few duels under the live one. It is fetched only while in view, which spares the server a crowd.

import { api } from "../api.js";
import { fill, find } from "../dom.js";
import { duelCard } from "./card.js";

/** @import { History } from "../records.js" */

const SHOWN = 4;

export class HistoryStrip {
  #root = find("#strip");
  #stale = true;
  #inView = false;

  constructor() {
    const observer = new IntersectionObserver((entries) => {
      this.#inView = entries[entries.length - 1].isIntersecting;
      this.#load();
    });
    observer.observe(this.#root);
  }

  refresh() {
    this.#stale = true;
    this.#load();
  }

  async #load() {
    if (!this.#stale || !this.#inView) return;
    this.#stale = false;
    /** @type {History | null} */
    const history = await api.get(`api/duels?limit=${SHOWN}`).catch(() => null); // the masthead tells of outages
    if (history) fill(find("ul", HTMLElement, this.#root), history.duels.map(duelCard));
    else this.#stale = true;
  }
}
