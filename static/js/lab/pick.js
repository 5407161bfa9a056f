// The blind pick. A few pairs are kept loaded, so the next shows at the key press while the pick is being saved.

import { api, ApiError } from "../api.js";
import { el, fill, find, setText } from "../dom.js";
import { count, dollars } from "../format.js";
import { attempt } from "../toast.js";
import { flagButton } from "./flag.js";
import { leagueName } from "./parts.js";
import { nameOf } from "./vault.js";

/** @import { BlindPair, Choice, Reveal } from "./records.js" */

const LOADED_PAIRS = 8;
const MOST_PAIRS = 200;
/** @type {Choice[]} */
const CHOICES = ["left", "tie", "right"];
const [pickLeft, pickTie, pickRight] = CHOICES.map((choice) => () => choose(choice));
/** @type {Record<string, () => void>} as in `glyphlive lab pick` */
const KEYS = {
  1: pickLeft, arrowleft: pickLeft, 2: pickRight, arrowright: pickRight, t: pickTie, arrowdown: pickTie, s: skip, u: undo,
};

/** @type {BlindPair[]} */
let queue = [];
/** The duels that were picked here and are not saved yet. */
const unsaved = new Set();
/** @type {string[]} */
const saved = [];
/** The duels that were put off, which come last. */
const skipped = new Set();
let waiting = 0;
let shown = { duel: "", at: 0 };
/** Requests go one at a time, so that an undo follows the pick that it takes back. */
let turn = Promise.resolve();

export const enter = () => inTurn(load);

/** @param {() => Promise<void>} work */
function inTurn(work) {
  turn = turn.then(() => attempt(work())).then(show);
}

async function load() {
  /** @type {{ waiting: number, pairs: BlindPair[] }} */
  const fresh = await api.get(`api/lab/picks?count=${Math.min(LOADED_PAIRS + skipped.size, MOST_PAIRS)}`);
  const pairs = fresh.pairs.filter(({ duel }) => !unsaved.has(duel));
  const order = [...skipped];
  pairs.sort((first, second) => order.indexOf(first.duel) - order.indexOf(second.duel));
  // The pair on the screen stays there, unless it was decided somewhere else.
  const reading = queue.slice(0, 1).filter(({ duel }) => pairs.some((it) => it.duel === duel));
  queue = [...reading, ...pairs.filter(({ duel }) => duel !== reading[0]?.duel)];
  waiting = fresh.waiting - unsaved.size;
}

/** @param {Choice} choice */
function choose(choice) {
  const pair = queue.shift();
  if (!pair) return;
  const picked = { duel: pair.duel, choice, ms: performance.now() - shown.at };
  unsaved.add(pair.duel);
  skipped.delete(pair.duel);
  waiting -= 1;
  show();
  inTurn(async () => {
    try {
      reveal(await api.post("api/lab/picks", picked));
      saved.push(pair.duel);
    } catch (error) {
      // One that was decided elsewhere is gone for good. Any other comes round again.
      if (error instanceof ApiError && error.status !== 409) putBack(pair, 1);
      throw error;
    } finally {
      unsaved.delete(pair.duel);
    }
    if (queue.length < skipped.size + LOADED_PAIRS / 2) await load();
  });
}

function skip() {
  const pair = queue.shift();
  if (!pair) return;
  skipped.delete(pair.duel);
  skipped.add(pair.duel);
  queue.push(pair);
  show();
  inTurn(load);
}

function undo() {
  inTurn(async () => {
    putBack(await api.post("api/lab/undo", { duel: saved.pop() }), 0);
    fill(find("#reveal"), [el("span", { class: "dim" }, "That pick was taken back.")]);
  });
}

/**
 * @param {BlindPair} pair
 * @param {number} place
 */
function putBack(pair, place) {
  queue.splice(place, 0, pair);
  waiting += 1;
}

function show() {
  const [pair] = queue;
  find("#pair").hidden = !pair;
  find("#no-pair").hidden = Boolean(pair) || waiting > 0;
  Object.assign(find("#waiting"), { hidden: waiting < 1, textContent: count(waiting) });
  for (const choice of CHOICES) find(`[data-choice=${choice}]`, HTMLButtonElement).disabled = !pair;
  setText(find("#pair-count"), `${count(waiting)} waiting`);
  if (pair?.duel === shown.duel) return;
  shown = { duel: pair?.duel ?? "", at: performance.now() };
  if (!pair) return;
  const note = [pair.expected && `The known answer: ${pair.expected}`, pair.note].filter(Boolean).join(" · ");
  const { prompt, left, right } = pair;
  const texts = { "pair-league": leagueName(pair.league), "pair-prompt": prompt, "pair-note": note, left, right };
  for (const [id, textContent] of Object.entries(texts)) {
    Object.assign(find(`#${id}`), { textContent, hidden: !textContent, scrollTop: 0 });
  }
}

/** @param {Reveal} revealed */
function reveal({ duel, choice, left, right, route_before, route_after }) {
  const names = [left, right].map(({ name, side, cost_usd }, place) => {
    const won = choice === (place ? "right" : "left");
    const text = `${won ? "✓ " : ""}${name} (${dollars(cost_usd)}) `;
    return el("span", { "data-side": place ? "b" : "a" }, text, flagButton(duel, side, name));
  });
  fill(find("#reveal"), [
    el("span", { class: "dim" }, choice === "tie" ? "Last pair, a tie:" : "Last pair:"),
    ...names,
    route_after !== route_before && route_after && el("span", { class: "good" }, `Now routed to ${nameOf(route_after)}.`),
  ]);
}

for (const choice of CHOICES) find(`[data-choice=${choice}]`).onclick = () => choose(choice);
find("#undo").onclick = undo;
find("#skip").onclick = skip;

// Not the other pages' shortcuts: these hold on one tab only, and a held key must not pick pairs unseen.
addEventListener("keydown", (event) => {
  const action = KEYS[event.key?.toLowerCase()];
  const busy = event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
  if (!action || busy || find("[data-view=pick]").hidden) return;
  event.preventDefault();
  if (!event.repeat) action();
});
