// A stored duel in a list: stills only, since a browser keeps few GPU contexts.

import { el } from "../dom.js";
import { when } from "../format.js";
import { badge } from "../labels.js";
import { artifact, hasFailed, isSecret, permalink, SIDES } from "./duel.js";
import { duelMarks, headline, statusWords } from "./wording.js";

/** @import { Duel, Side } from "../records.js" */

/** @param {Duel} duel */
export function duelCard(duel) {
  const marks = [...duelMarks(duel), ...(duel.pinned ? ["pinned"] : [])];
  return el(
    "li",
    {},
    el(
      "a",
      { class: "duel-card", href: permalink(duel) },
      el("div", { class: "stills" }, ...SIDES.map((side) => still(duel, side))),
      el("p", { class: "clip dim" }, duel.prompt),
      el(
        "p",
        { class: "row" },
        el("strong", { "data-side": duel.verdict?.winner }, headline(duel).title),
        ...marks.map((mark) => badge(mark)),
      ),
      el("time", { class: "dim" }, when(duel.created_at)),
    ),
  );
}

/**
 * @param {Duel} duel
 * @param {Side} side
 */
function still(duel, side) {
  const corner = duel.corners[side];
  const picture = corner.recorded && !duel.expired;
  const marks = [corner.repaired_from && "repaired", corner.status && hasFailed(corner) && statusWords(corner.status)];
  return el(
    "figure",
    { "data-side": side },
    el(
      "div",
      { class: "still" },
      picture && el("img", { src: `${artifact(duel, `${side}.png`)}?take=${duel.take}`, alt: "", loading: "lazy" }),
      ...marks.map((mark) => mark && badge(mark, hasFailed(corner) ? "bad" : "warn")),
    ),
    el("figcaption", { class: "clip" }, el("b", {}, side.toUpperCase()), " ", isSecret(duel) ? "Name hidden" : corner.name),
  );
}
