// The viewer's one vote. A choice shows as made only once the server has acknowledged it.

import { api, ApiError } from "../api.js";
import { find, setText } from "../dom.js";
import { bindKeys } from "../keys.js";
import { artifact } from "./duel.js";
import { CHOICES } from "./wording.js";

/** @import { Choice, Duel } from "../records.js" */

export class Ballot {
  #root = find("#ballot");
  #buttons = [...this.#root.querySelectorAll("button")];
  /** @type {Duel | null} */
  #duel = null;
  /** @type {Choice | null} */
  #choice = null;
  /** One request at a time, so that the last choice made is the last that the server hears. */
  #turn = Promise.resolve();

  constructor() {
    for (const button of this.#buttons) {
      const vote = () => this.#vote(/** @type {Choice} */ (button.value));
      button.addEventListener("click", vote);
      bindKeys({ [button.getAttribute("aria-keyshortcuts") ?? ""]: vote });
    }
  }

  /** @param {Duel | null} duel */
  show(duel) {
    const isNew = duel?.id !== this.#duel?.id;
    this.#duel = duel;
    if (isNew) this.#choice = null;
    // Only a page that was not here when the vote opened can have voted without knowing it.
    if (isNew && duel?.blind && ["voting", "done"].includes(duel.phase)) this.#ask(duel, () => api.get(votes(duel)));
    this.#render();
  }

  /** @param {Choice} choice */
  #vote(choice) {
    const duel = this.#duel;
    if (duel?.phase !== "voting") return;
    const cast = () => api.post(votes(duel), { choice });
    this.#ask(duel, () =>
      cast().catch((error) => {
        if (error.status !== 401) throw error;
        return api.get(votes(duel)).then(cast); // the cookie was lost or is another server's, and this sets one
      }),
    );
  }

  /**
   * @param {Duel} duel
   * @param {() => Promise<{ choice: Choice | null }>} request
   */
  #ask(duel, request) {
    this.#turn = this.#turn.then(async () => {
      try {
        const { choice } = await request();
        if (duel.id === this.#duel?.id) this.#choice = choice;
        this.#render();
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (duel.phase === "voting") this.#render(`Not counted. ${error.message}`);
      }
    });
  }

  #render(refusal = "") {
    const open = this.#duel?.phase === "voting";
    this.#root.hidden = !open;
    for (const button of this.#buttons) button.ariaPressed = String(button.value === this.#choice);
    const voted = this.#choice ? `You voted: ${CHOICES[this.#choice]}.` : "";
    const note = find("#ballot-note");
    setText(note, refusal || (voted ? `${voted} You can change it until the close.` : "Which is better?"));
    note.classList.toggle("bad", refusal !== "");
    setText(find("#own-vote"), open ? "" : voted);
  }
}

/** @param {Duel} duel */
const votes = (duel) => artifact(duel, "votes");
