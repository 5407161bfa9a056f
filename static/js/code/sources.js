// A duel's code: both scripts, their diff, and each repair. See parts/sources.html.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { artifact, isSecret, SIDES } from "../duel/duel.js";
import { statusWords } from "../duel/wording.js";
import { badge } from "../labels.js";
import { attempt } from "../toast.js";
import { diffView } from "./diff.js";
import { listing } from "./listing.js";

/** @import { Attempt, Corner, Duel, Side } from "../records.js" */
/** @import { Diff } from "./diff.js" */

export class Sources {
  #root = find("#sources", HTMLDetailsElement);
  #inline = find("#inline-diff", HTMLInputElement);
  /** @type {Map<string, () => Promise<Node>>} */
  #views = new Map();
  #chosen = "";
  #shown = "";
  #renders = 0;

  constructor() {
    this.#inline.checked = matchMedia("(width < 50rem)").matches;
    this.#inline.addEventListener("change", () => this.#render());
    this.#root.addEventListener("toggle", () => this.#render());
  }

  /** @param {Duel | null} duel */
  show(duel) {
    const coded = duel && !isSecret(duel) ? SIDES.filter((side) => duel.corners[side].code !== null) : [];
    this.#root.hidden = coded.length === 0;
    const shown = JSON.stringify([duel?.id, coded.map((side) => [duel?.corners[side].code, duel?.corners[side].status])]);
    if (!duel || shown === this.#shown) return;
    this.#shown = shown;
    this.#views = new Map([["Code", async () => bothCorners(duel)]]);
    if (coded.length === 2) this.#views.set("Diff", () => this.#diff(artifact(duel, "duel.diff"), ["A", "B"]));
    this.#chosen = "Code";
    for (const side of coded.filter((side) => duel.corners[side].repaired_from)) {
      this.#chosen = `Repair of ${side.toUpperCase()}`;
      this.#views.set(this.#chosen, () => this.#repair(duel, side));
      this.#root.open = true;
    }
    const tabs = [...this.#views.keys()].map((name) => el("button", { onclick: () => this.#render(name) }, name));
    fill(find("#source-tabs"), tabs);
    this.#render();
  }

  async #render(chosen = this.#chosen) {
    this.#chosen = chosen;
    const view = this.#views.get(chosen);
    if (!view || !this.#root.open || this.#root.hidden) return;
    for (const tab of find("#source-tabs").children) tab.ariaPressed = String(tab.textContent === chosen);
    find("#inline-choice").hidden = chosen === "Code";
    const render = ++this.#renders;
    if (chosen !== "Code") fill(find("#source-view"), [el("p", { class: "empty" }, "Comparing…")]);
    const content = await attempt(view());
    if (render === this.#renders) fill(find("#source-view"), [content]);
  }

  /**
   * @param {string} path
   * @param {[string, string]} titles
   */
  async #diff(path, titles) {
    return diffView(/** @type {Diff} */ (await api.get(path)), titles, this.#inline.checked);
  }

  /**
   * @param {Duel} duel
   * @param {Side} side
   */
  async #repair(duel, side) {
    const after = duel.corners[side];
    const before = /** @type {Attempt} */ (after.repaired_from);
    const diff = before.code !== null && (await this.#diff(artifact(duel, `${side}.diff`), ["the original", "the repair"]));
    const versions = [version("Before", before, duel, side), version("After", after, duel, side)];
    return el("div", { class: "stack" }, diff, el("div", { class: "columns" }, ...versions));
  }
}

/** @param {Duel} duel */
function bothCorners(duel) {
  const titled = SIDES.map((side) => version(`${side.toUpperCase()} · ${duel.corners[side].name}`, duel.corners[side], duel, side));
  return el("div", { class: "columns" }, ...titled);
}

/**
 * @param {string} title
 * @param {Attempt | Corner} attempted
 * @param {Duel} duel
 * @param {Side} side
 */
function version(title, { status, code, log, error_lines }, duel, side) {
  const mark = status && badge(statusWords(status), status === "OK" ? "good" : "bad");
  return el(
    "section",
    { class: "stack", "data-side": side },
    el("div", { class: "source-title" }, el("h3", { class: "clip" }, title), mark),
    log && el("pre", { class: "log", tabindex: 0 }, log),
    code === null ? el("p", { class: "dim" }, "There is no code to show.") : listing(title, code, duel.kind, error_lines),
  );
}
