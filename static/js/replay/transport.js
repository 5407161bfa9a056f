// The video recorder's controls. They drive a deck: this page's own, or everyone's through the presenter.

import { find, setText } from "../dom.js";
import { lengthS, SIDES } from "../duel/duel.js";
import { bindKeys } from "../keys.js";

/** @import { Duel } from "../records.js" */
/** @import { Reels } from "../terminal/reels.js" */

/**
 * @typedef {{ playing: boolean, t: number, speed: number }} Position
 * @typedef {object} Deck
 * @property {() => { duel: Duel, reels: Reels } | null} loaded
 * @property {() => Position} position
 * @property {(position: Position) => void} move
 */

const SHADER_FRAME_S = 0.04; // the referee's rate
const SKIP_S = 0.5;

export class Transport {
  #deck;
  #root = find("#transport");
  #play = find("#play");
  #scrubber = find("#scrubber", HTMLInputElement);
  #speed = find("#speed", HTMLSelectElement);
  #readout = find("#readout");

  /** @param {Deck} deck */
  constructor(deck) {
    this.#deck = deck;
    const restart = () => this.#move({ playing: true, t: 0 });
    this.#play.addEventListener("click", () => this.toggle());
    find("#restart").addEventListener("click", restart);
    find("#step-back").addEventListener("click", () => this.#step(-1));
    find("#step-on").addEventListener("click", () => this.#step(1));
    this.#scrubber.addEventListener("input", () => this.#move({ playing: false, t: this.#scrubber.valueAsNumber }));
    this.#scrubber.addEventListener("keydown", (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!direction) return;
      event.preventDefault(); // the slider's own step is a millisecond
      this.#step(direction);
    });
    this.#speed.addEventListener("change", () => this.#move({ speed: Number(this.#speed.value) }));
    bindKeys({
      k: () => this.toggle(),
      Home: restart,
      ",": () => this.#step(-1),
      ".": () => this.#step(1),
      ArrowLeft: () => this.#move({ t: deck.position().t - SKIP_S }),
      ArrowRight: () => this.#move({ t: deck.position().t + SKIP_S }),
    });
  }

  toggle() {
    const loaded = this.#deck.loaded();
    const { playing, t } = this.#deck.position();
    this.#move({ playing: !playing, t: !playing && loaded && t >= lengthS(loaded.duel) ? 0 : t });
  }

  /** Call it on every animation frame. */
  draw() {
    const loaded = this.#deck.loaded();
    this.#root.toggleAttribute("hidden", !loaded);
    if (!loaded) return;
    const { playing, t, speed } = this.#deck.position();
    const length = lengthS(loaded.duel);
    setText(this.#play, playing ? "Pause" : "Play");
    setText(this.#readout, `${loaded.duel.kind === "terminal" ? "" : "u_time "}${t.toFixed(3)} / ${length.toFixed(1)} s`);
    this.#scrubber.max = String(Math.ceil(length * 1000) / 1000);
    this.#scrubber.valueAsNumber = t;
    if (document.activeElement !== this.#speed) this.#speed.value = String(speed);
  }

  /** @param {Partial<Position>} change */
  #move(change) {
    const loaded = this.#deck.loaded();
    if (!loaded) return;
    const position = { ...this.#deck.position(), ...change };
    this.#deck.move({ ...position, t: Math.max(0, Math.min(position.t, lengthS(loaded.duel))) });
  }

  /**
   * Goes to the next or the previous frame of either corner.
   * @param {number} direction
   */
  #step(direction) {
    const loaded = this.#deck.loaded();
    if (!loaded) return;
    const { t } = this.#deck.position();
    if (loaded.duel.kind !== "terminal") return this.#move({ playing: false, t: t + direction * SHADER_FRAME_S });
    const times = SIDES.flatMap((side) => loaded.reels.films[side].frames.map((frame) => frame.t));
    times.sort((first, second) => first - second);
    const showing = times.findLast((time) => time <= t) ?? 0;
    const target = direction > 0 ? (times.find((time) => time > t) ?? t) : times.findLast((time) => time < showing);
    this.#move({ playing: false, t: target ?? 0 });
  }
}
