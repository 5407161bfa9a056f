// Settings of the room: the bandwidth cap, and refereeing shaders in this page.

import { find, setText } from "../dom.js";
import { volunteer } from "../shader/volunteer.js";

/** @import { DeskLink } from "./desk.js" */

export class Room {
  #desk;
  #bandwidth = find("#bandwidth", HTMLInputElement);
  #referee = find("#page-referee", HTMLInputElement);
  /** @type {(() => void) | null} */
  #stopRefereeing = null;

  /** @param {DeskLink} desk */
  constructor(desk) {
    this.#desk = desk;
    this.#bandwidth.addEventListener("change", () => {
      if (this.#bandwidth.reportValidity()) desk.change({ bandwidth_mbit: this.#bandwidth.valueAsNumber || null });
    });
    this.#referee.addEventListener("change", () => desk.change({ page_referee: this.#referee.checked }));
    desk.addEventListener("change", () => this.#followReferee());
  }

  show() {
    const { bandwidth_mbit, page_referee } = this.#desk.state.settings;
    this.#bandwidth.value = String(bandwidth_mbit ?? "");
    this.#referee.checked = page_referee;
  }

  /** Follows the saved setting, not the tick, because the server refuses a volunteer until it has it. */
  #followReferee() {
    const wanted = this.#desk.state.settings.page_referee;
    if (wanted === (this.#stopRefereeing !== null)) return;
    const state = find("#referee-state");
    this.#stopRefereeing?.();
    setText(state, "");
    this.#stopRefereeing = wanted ? volunteer((word) => setText(state, word)) : null;
  }
}
