// Both corners' films for one take of a duel: from the broadcast where that was whole, else from the casts.

import { ApiError, request } from "../api.js";
import { artifact, SIDES } from "../duel/duel.js";
import { Film } from "./film.js";

/** @import { Duel, Side } from "../records.js" */

const RETRY_MS = 3000;
const FEWEST_FRAMES = 3;

export class Reels {
  films = { a: new Film(), b: new Film() };
  /** @type {Set<Side>} */
  #fetched = new Set();
  #disposal = new AbortController();

  /** Whether there is enough here to loop. */
  get moves() {
    return SIDES.some((side) => this.films[side].length >= FEWEST_FRAMES);
  }

  /**
   * Whether the broadcast has nothing more to give this corner.
   * @param {Duel} duel
   * @param {Side} side
   */
  isSealed(duel, side) {
    return this.#fetched.has(side) || this.films[side].bytes === duel.corners[side].bytes;
  }

  /**
   * Fetches the cast of each corner that has ended without all of its output having come here.
   * @param {Duel} duel
   */
  async complete(duel) {
    if (duel.kind !== "terminal" || duel.phase === "running" || duel.expired) return;
    const missing = SIDES.filter((side) => duel.corners[side].recorded && !this.isSealed(duel, side));
    await Promise.all(missing.map((side) => this.#fetch(duel, side)));
  }

  dispose() {
    this.#disposal.abort();
    for (const side of SIDES) this.films[side].dispose();
  }

  /**
   * @param {Duel} duel
   * @param {Side} side
   */
  async #fetch(duel, side) {
    this.#fetched.add(side);
    const cast = await this.#download(artifact(duel, `${side}.cast`));
    if (cast === null) return;
    const film = new Film();
    this.#disposal.signal.addEventListener("abort", () => film.dispose());
    for (const line of cast.trimEnd().split("\n").slice(1)) {
      const [t, code, text] = JSON.parse(line);
      if (code === "o") film.add(t, text);
    }
    // What is already looping stays until its replacement is whole.
    if (this.films[side].length >= FEWEST_FRAMES) await film.developed();
    this.films[side].dispose();
    this.films[side] = film;
    await film.developed();
  }

  /**
   * Keeps trying while the network is at fault. Null if the cast is gone, or no longer wanted.
   * @param {string} path
   */
  async #download(path) {
    const { signal } = this.#disposal;
    while (!signal.aborted) {
      try {
        return await (await request(path, { signal })).text();
      } catch (error) {
        if (error instanceof ApiError && error.status >= 400 && error.status < 500) break;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (1 + Math.random())));
      }
    }
    return null;
  }
}
