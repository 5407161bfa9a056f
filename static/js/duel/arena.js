// A duel on a page: the marquee, both corners on one clock, and the tally. See parts/arena.html.

import { fill, find, setText } from "../dom.js";
import { badge } from "../labels.js";
import { CornerView } from "./corner.js";
import { isSecret, SIDES } from "./duel.js";
import { showTally } from "./tally.js";
import { duelMarks, headline } from "./wording.js";

/** @import { Composing, Duel, Side } from "../records.js" */
/** @import { Reels } from "../terminal/reels.js" */

export const prefersStill = matchMedia("(prefers-reduced-motion: reduce)").matches;

export class Arena {
  #root = find("#arena");
  corners = { a: new CornerView("a"), b: new CornerView("b") };
  /** @type {Duel | null} */
  #duel = null;

  constructor() {
    find("#corners").append(this.corners.a.root, this.corners.b.root);
  }

  /** @param {Duel | null} duel */
  show(duel) {
    const before = this.#duel?.id === duel?.id ? this.#duel : null;
    this.#duel = duel;
    this.#root.hidden = !duel;
    if (!duel) return SIDES.forEach((side) => this.corners[side].clear());
    this.#root.dataset.phase = duel.phase;
    this.#root.dataset.winner = duel.verdict?.winner ?? "";
    this.#root.classList.toggle("secret", isSecret(duel));
    if (before?.phase !== "done") {
      this.#root.classList.toggle("revealing", before !== null && isSecret(before) && duel.phase === "done");
    }
    const { title, note } = headline(duel);
    setText(find("#headline"), title);
    setText(find("#headline-note"), note);
    setText(find("#prompt-text"), duel.prompt);
    fill(find("#duel-marks"), duelMarks(duel).map((mark) => badge(mark)));
    for (const side of SIDES) this.corners[side].show(duel);
    showTally(duel);
  }

  /**
   * @param {number} t
   * @param {Reels} reels
   * @param {Partial<Record<Side, Composing>>} [composing]
   */
  draw(t, reels, composing = {}) {
    if (!this.#duel) return;
    for (const side of SIDES) this.corners[side].draw(this.#duel, t, reels.films[side], composing[side]);
  }
}

/**
 * The page's one animation loop.
 * @param {() => void} draw
 */
export function everyFrame(draw) {
  requestAnimationFrame(() => {
    everyFrame(draw);
    draw();
  });
}
