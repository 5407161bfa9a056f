// A shader corner on a page: the shader itself on this viewer's GPU where that is possible and safe,
// else the referee's frames with the reason, else black with the compiler's log.

import { FootagePlayer } from "./footage.js";
import { LivePlayer } from "./live.js";
import { PLAY_S } from "./program.js";

/** @import { Language } from "./program.js" */

/**
 * @typedef {object} ShaderCorner The fields of a corner that a pane reads.
 * @property {string | null} [status]
 * @property {string | null} [code]
 * @property {string | null} [log]
 * @property {boolean} [playable]
 * @property {boolean} [recorded]
 */

/** @typedef {{id: string, kind: string, take: number, corners: Record<"a" | "b", ShaderCorner>}} ShaderDuel */

export class ShaderPane {
  #root = document.createElement("div");
  #caption = document.createElement("p");
  /** @type {LivePlayer | FootagePlayer | null} */
  #player = null;
  #showing = "";

  /** @param {HTMLElement} host The pane fills it. */
  constructor(host) {
    this.#root.className = "shader-pane";
    this.#caption.className = "shader-caption";
    host.append(this.#root);
  }

  /**
   * Call it with every change of the duel; a change that does not touch the picture does nothing.
   * @param {ShaderDuel} duel
   * @param {"a" | "b"} side
   */
  show(duel, side) {
    const { status, code, log, playable, recorded } = duel.corners[side];
    const showing = JSON.stringify([duel.id, duel.take, side, status, code, log, playable, recorded]);
    if (showing === this.#showing) return;
    this.#showing = showing;

    const url = `api/duels/${encodeURIComponent(duel.id)}/${side}.frames?take=${duel.take}`;
    /** @param {string} reason */
    const fallBack = (reason) => (recorded ? this.#playFootage(url, reason) : this.#goBlack(reason));
    if (code && playable) {
      this.#mount("live", new LivePlayer(/** @type {Language} */ (duel.kind), code, fallBack), "");
    } else if (recorded) {
      fallBack(whyNotLive(duel.corners[side]));
    } else {
      this.#goBlack("");
      if (log) this.#root.append(logView(log));
    }
  }

  /**
   * Call it on every animation frame. Past five seconds the animation starts over.
   * @param {number} seconds
   */
  draw(seconds) {
    if (document.hidden || !Number.isFinite(seconds)) return;
    this.#player?.draw(seconds > PLAY_S ? seconds % PLAY_S : Math.max(0, seconds));
  }

  /** What is on screen, or null if that is black. */
  async snapshot() {
    return (await this.#player?.snapshot()) ?? null;
  }

  dispose() {
    this.#goBlack("");
    this.#root.remove();
  }

  /**
   * @param {string} url
   * @param {string} reason
   */
  #playFootage(url, reason) {
    const player = new FootagePlayer(url, () => this.#goBlack(`${reason} The referee's frames did not load.`));
    this.#mount("footage", player, `The referee's GPU frames. ${reason}`);
  }

  /** @param {string} caption */
  #goBlack(caption) {
    this.#mount("black", null, caption);
  }

  /**
   * @param {"live" | "footage" | "black"} mode
   * @param {LivePlayer | FootagePlayer | null} player
   * @param {string} caption
   */
  #mount(mode, player, caption) {
    this.#player?.stop();
    this.#player = player;
    this.#root.dataset.mode = mode;
    this.#caption.textContent = caption;
    this.#root.replaceChildren(...(player ? [player.canvas] : []), this.#caption);
    player?.canvas.setAttribute("role", "img");
    player?.canvas.setAttribute("aria-label", "What the shader draws");
  }
}

/** @param {ShaderCorner} corner */
function whyNotLive({ code, status }) {
  if (!code) return "The source is secret until the reveal.";
  return status === "OK" ? "This shader is too heavy for a crowd." : "A shader that failed is not run here.";
}

/** @param {string} log */
function logView(log) {
  return Object.assign(document.createElement("pre"), { className: "shader-log", textContent: log, tabIndex: 0 });
}
