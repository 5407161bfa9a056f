// Past duels, with what the presenter can do to each.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { duelCard } from "../duel/card.js";
import { artifact, isOver } from "../duel/duel.js";
import { attempt } from "../toast.js";

/** @import { Duel, History } from "../records.js" */
/** @import { DeskLink } from "./desk.js" */

const PAGE_SIZE = 8;

export class Shelf {
  #desk;
  /** The cursor of each page that has been turned to after the first. @type {string[]} */
  #trail = [];
  /** @type {string | null} */
  #next = null;

  /** @param {DeskLink} desk */
  constructor(desk) {
    this.#desk = desk;
    find("#older").addEventListener("click", () => this.#turnTo([...this.#trail, this.#next ?? ""]));
    find("#newer").addEventListener("click", () => this.#turnTo(this.#trail.slice(0, -1)));
  }

  async refresh() {
    const before = this.#trail.at(-1);
    const query = new URLSearchParams({ limit: `${PAGE_SIZE}`, ...(before && { before }) });
    /** @type {History | undefined} */
    const history = await attempt(api.get(`api/duels?${query}`));
    if (!history) return;
    this.#next = history.next;
    fill(find("#shelved"), history.duels.filter(isOver).map((duel) => this.#item(duel)));
    find("#shelf").hidden = history.duels.length === 0 && !before;
    find("#older").hidden = !history.next;
    find("#newer").hidden = !before;
  }

  /** @param {string[]} trail */
  #turnTo(trail) {
    this.#trail = trail;
    this.refresh();
  }

  /** @param {Duel} duel */
  #item(duel) {
    /**
     * @param {string} label
     * @param {() => Promise<unknown>} send
     */
    const button = (label, send, tone = "") => {
      const onclick = () => this.#desk.act(send()).then(() => this.refresh());
      return el("button", { class: `small ${tone}`, onclick }, label);
    };
    /** @param {string} action */
    const posting = (action) => () => api.post(artifact(duel, action));
    const replay = () => api.post("api/playback", { duel: duel.id, playing: true, t: 0, speed: 1 });
    const remove = async () =>
      confirm("Delete this duel, with its votes and recordings?") && api.delete(`api/duels/${duel.id}`);
    const item = duelCard(duel);
    item.append(
      el(
        "div",
        { class: "row" },
        duel.phase === "done" && button("Show", replay),
        button("Rerun", posting("rerun")),
        button("Rematch", posting("rematch")),
        duel.pinned ? button("Unpin", posting("unpin")) : button("Pin", posting("pin")),
        button("Delete", remove, "danger"),
      ),
    );
    return item;
  }
}
