// The presenter's deck: moving it moves the replay on every screen.

import { api } from "../api.js";
import { SIDES } from "../duel/duel.js";
import { attempt } from "../toast.js";

/** @import { LiveShow } from "../live/show.js" */
/** @import { Position } from "../replay/transport.js" */

const GAP_MS = 80; // each move is a message to every viewer

export class RemoteDeck {
  #show;
  /** Asked for but not yet heard back, so that the scrubber stays under the pointer. @type {Position | null} */
  #wanted = null;

  /** @param {LiveShow} show */
  constructor(show) {
    this.#show = show;
  }

  loaded() {
    const { duel, reels } = this.#show;
    const replayable = duel && ["voting", "done"].includes(duel.phase) && !duel.expired;
    return replayable && SIDES.some((side) => duel.corners[side].recorded) ? { duel, reels } : null;
  }

  /** @returns {Position} */
  position() {
    const { playing = true, speed = 1 } = this.#show.playback ?? {};
    return this.#wanted ?? { playing, speed, t: Math.max(0, this.#show.position()) };
  }

  /** @param {Position} position */
  async move(position) {
    const sending = this.#wanted !== null;
    this.#wanted = position;
    if (sending) return;
    for (let sent = null; sent !== this.#wanted; ) {
      sent = this.#wanted;
      await attempt(api.post("api/playback", { duel: this.#show.duel?.id, ...sent }));
      await new Promise((resolve) => setTimeout(resolve, GAP_MS));
    }
    this.#wanted = null;
  }
}
