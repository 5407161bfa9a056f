// A model at work, shown in its corner's tube: counters at first, then its answer as it is typed.

import { highlighted } from "../code/highlight.js";
import { fill, find, setText } from "../dom.js";
import { plural, seconds } from "../format.js";
import { hasFailed } from "./duel.js";

/** @import { Composing, Corner, Duel } from "../records.js" */

const SHOWN_LINES = 40;
const SHOWN_CHARS = 4000;
const STATES = { waiting: "Waiting", thinking: "Thinking", writing: "Writing", done: "Answered" };

/**
 * Whether the tube is the composer's: while the model works, and then to show its code until that runs.
 * @param {Duel} duel
 * @param {Corner} corner
 * @param {Composing | undefined} progress
 */
export function isComposing(duel, corner, progress) {
  if (progress) return true;
  if (duel.started_at !== null || hasFailed(corner)) return false;
  return duel.phase === "composing" || (duel.phase === "ready" && corner.code !== null);
}

/**
 * @param {Duel} duel
 * @param {Corner} corner
 * @param {Composing | undefined} progress
 */
function stateWord(duel, corner, progress) {
  if (duel.blind) return "Composing";
  if (!progress && corner.code !== null) return "Ready";
  const answered = corner.source !== "model" || progress?.state === "done";
  if (answered && !corner.status && duel.kind !== "terminal") return "Refereeing";
  return STATES[progress?.state ?? "waiting"];
}

export class Composer {
  #state;
  #counters;
  #code;
  /** @type {Composing | undefined} */
  #progress;
  #heardAtMs = 0;
  #typed = "";

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.#state = find(".composer-state", HTMLElement, root);
    this.#counters = find(".composer-counters", HTMLElement, root);
    this.#code = find("code", HTMLElement, root);
  }

  /**
   * Call it on every animation frame, which keeps the clock running between messages.
   * @param {Duel} duel
   * @param {Corner} corner
   * @param {Composing | undefined} progress
   */
  draw(duel, corner, progress) {
    if (progress !== this.#progress) {
      this.#progress = progress;
      this.#heardAtMs = performance.now();
    }
    setText(this.#state, stateWord(duel, corner, progress));
    setText(this.#counters, progress ? this.#countersOf(progress) : "");
    const text = progress?.text ?? corner.code ?? "";
    if (text === this.#typed) return;
    this.#typed = text;
    this.root.classList.toggle("typing", text !== "");
    const tail = text.slice(-SHOWN_CHARS).split("\n").slice(-SHOWN_LINES);
    // A fence would be read as the start of a template string, and colour everything after it.
    fill(this.#code, highlighted(tail.filter((line) => !line.startsWith("```")).join("\n"), duel.kind));
  }

  /** @param {Composing} progress */
  #countersOf({ state, elapsed_s, chunks }) {
    const sinceS = state === "done" ? 0 : (performance.now() - this.#heardAtMs) / 1000;
    return seconds(elapsed_s + sinceS) + (chunks ? ` · ${plural(chunks, "chunk")}` : "");
  }
}
