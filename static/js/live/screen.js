// Puts the live show in a page's arena, with the countdown and the state of the connection.

import { find, setText } from "../dom.js";
import { Arena, everyFrame } from "../duel/arena.js";
import { stillS, takeOf } from "../duel/duel.js";
import { crowdWords } from "../duel/wording.js";
import { followTournament } from "./tournament.js";

/** @import { LiveShow } from "./show.js" */

const LINK_WORDS = { connecting: "Connecting…", offline: "Offline, reconnecting…" };

export class LiveScreen {
  #show;
  #arena = new Arena();
  #countdown = find("#countdown");
  /** @type {{ take: string | null, t: number } | null} */
  #frozen = null;

  /** @param {LiveShow} show */
  constructor(show) {
    this.#show = show;
    show.on("duel", () => {
      this.#arena.show(show.duel);
      find("#lobby").hidden = show.duel !== null;
      this.#showHold();
    });
    show.on("playback", () => this.#showHold());
    show.on("link", () => {
      find("#link").dataset.state = show.link;
      setText(find("#link-trouble"), show.link === "online" ? "" : LINK_WORDS[show.link]);
      setText(find("#crowd"), show.link === "online" ? crowdWords(show.crowd) : "");
    });
    followTournament(show);
    everyFrame(() => this.#draw());
  }

  get paused() {
    return this.#frozen !== null;
  }

  /** Stops this screen alone. Later duels then show one still frame each. */
  set paused(paused) {
    this.#frozen = paused ? { take: takeOf(this.#show.duel), t: this.#show.position() } : null;
  }

  #showHold() {
    const { playback } = this.#show;
    find("#held").hidden = !playback;
    setText(find("#held"), playback?.playing ? "presenter's replay" : "paused by the presenter");
  }

  #draw() {
    const { duel, reels, composing, clock } = this.#show;
    if (!duel) return;
    const leftS = duel.closes_at === null ? null : Math.max(0, Math.ceil(duel.closes_at - clock.now()));
    setText(this.#countdown, leftS === null ? "" : `${Math.floor(leftS / 60)}:${String(leftS % 60).padStart(2, "0")}`);
    this.#arena.draw(this.#position(), reels, composing);
  }

  #position() {
    const { duel } = this.#show;
    const t = this.#show.position();
    if (!this.#frozen || !duel) return t;
    if (this.#frozen.take === takeOf(duel) && this.#frozen.t > 0) return this.#frozen.t;
    return duel.phase === "running" && t < stillS(duel) ? -1 : stillS(duel);
  }
}
