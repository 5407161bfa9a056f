// The buttons that move the duel on stage along. Space presses the one that is the obvious next step.

import { api } from "../api.js";
import { find, setText } from "../dom.js";
import { artifact, isOver, SIDES } from "../duel/duel.js";
import { bindKeys } from "../keys.js";

/** @import { LiveShow } from "../live/show.js" */
/** @import { Duel } from "../records.js" */
/** @import { DeskLink } from "./desk.js" */
/** @import { Setup } from "./setup.js" */
/** @typedef {"start" | "run" | "repair" | "reveal" | "cancel" | "rerun" | "rematch"} Action */

// Space meant for "reveal" can land just after the timer closed the vote, and must not start another duel.
const GRACE_MS = 1500;
const DOUBLE_CLICK_MS = 400;

/** @type {Record<Action, string>} */
const LABELS = {
  start: "Start duel",
  run: "Run",
  repair: "Repair",
  reveal: "Close vote and reveal",
  cancel: "Cancel",
  rerun: "Rerun same code",
  rematch: "Rematch",
};

/**
 * @param {Duel | null} duel
 * @returns {Action[]} what can be done to it now
 */
function possible(duel) {
  if (!duel) return [];
  /** @type {Action[]} */
  const repair = SIDES.some((side) => duel.corners[side].repairable) ? ["repair"] : [];
  if (isOver(duel)) return [...repair, "rerun", "rematch"];
  if (duel.phase === "voting") return ["reveal", "cancel"];
  const waits = duel.phase === "ready" && (duel.hold || duel.closes_at !== null);
  return waits ? [...repair, "run", "cancel"] : ["cancel"];
}

export class Controls {
  #show;
  #desk;
  #setup;
  #next = find("#next", HTMLButtonElement);
  /** So that a double click does not start, and pay for, two duels. @type {Set<Action>} */
  #underWay = new Set();
  #votingAtMs = -Infinity;

  /**
   * @param {LiveShow} show
   * @param {DeskLink} desk
   * @param {Setup} setup
   */
  constructor(show, desk, setup) {
    this.#show = show;
    this.#desk = desk;
    this.#setup = setup;
    let wasVoting = false;
    show.on("duel", () => {
      if (wasVoting) this.#votingAtMs = performance.now();
      wasVoting = show.duel?.phase === "voting" && show.duel.label !== "demo";
      this.#render();
    });
    desk.addEventListener("change", () => this.#render());
    this.#next.addEventListener("click", () => this.#perform(this.#obvious()));
    for (const button of this.#buttons()) {
      button.addEventListener("click", () => this.#perform(/** @type {Action} */ (button.value)));
      bindKeys({ [button.getAttribute("aria-keyshortcuts") ?? ""]: () => button.hidden || button.click() });
    }
    bindKeys({ " ": () => performance.now() - this.#votingAtMs > GRACE_MS && this.#next.click() });
    this.#render();
  }

  #buttons() {
    return /** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("button.action"));
  }

  /** A demo gives way to the presenter's first duel at once. */
  get #stageIsFree() {
    const { duel } = this.#show;
    return this.#desk.state.queue.length === 0 && (!duel || isOver(duel) || duel.label === "demo");
  }

  /** @returns {Action | undefined} */
  #obvious() {
    const onward = possible(this.#show.duel).find((action) => ["repair", "run", "reveal"].includes(action));
    if (onward && this.#show.duel?.label !== "demo") return onward;
    return this.#stageIsFree ? "start" : undefined;
  }

  /** @param {Action | undefined} action */
  async #perform(action) {
    const { duel } = this.#show;
    if (!action || this.#underWay.has(action) || (action === "start" && !this.#setup.reportValidity())) return;
    const path = action === "start" ? "api/duels" : duel && artifact(duel, action);
    if (!path) return;
    this.#underWay.add(action);
    if (action === "start" && this.#stageIsFree) scrollTo({ top: 0 }); // the button may be below the panes
    const rested = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
    await this.#desk.act(api.post(path, action === "start" ? this.#setup.read() : undefined));
    await rested;
    this.#underWay.delete(action);
  }

  #render() {
    const obvious = this.#obvious();
    const actions = possible(this.#show.duel);
    this.#next.disabled = !obvious;
    setText(find("#next-label"), obvious ? LABELS[obvious] : "Please wait");
    for (const button of this.#buttons()) {
      const action = /** @type {Action} */ (button.value);
      button.hidden = action !== "start" && !actions.includes(action);
      button.classList.toggle("on-space", action === obvious);
      setText(button, action === "start" && !this.#stageIsFree ? "Add to queue" : LABELS[action]);
    }
  }
}
