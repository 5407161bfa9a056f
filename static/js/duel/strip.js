// The latest few duels under the live one. It is fetched only while in view, which spares the server a crowd.

import { api } from "../api.js";
import { fill, find } from "../dom.js";
import { tallyTable } from "../ranking/tally.js";
import { duelCard } from "./card.js";
import { isOver } from "./duel.js";

/** @import { History } from "../records.js" */

const SHOWN = 4;
const UNFINISHED = 2; // the list begins with the duel in play, and the next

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
    const history = await api.get(`api/duels?limit=${SHOWN + UNFINISHED}`).catch(() => null); // the masthead tells of outages
    this.#stale ||= !history;
    if (!history) return;
    fill(find("ul", HTMLElement, this.#root), history.duels.filter(isOver).slice(0, SHOWN).map(duelCard));
    const hasShaders = history.duels.some(({ kind }) => kind !== "terminal");
    fill(find("#shader-tally"), [hasShaders && (await tallyTable().catch(() => null))]);
  }
}
