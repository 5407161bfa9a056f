// The audience's votes, once they are revealed: the counts, over one bar that they share.

import { el, fill, find } from "../dom.js";
import { count, percent, plural } from "../format.js";
import { votesCast } from "./duel.js";
import { CHOICES } from "./wording.js";

/** @import { Choice, Duel } from "../records.js" */

/** @type {Choice[]} */
const ORDER = ["a", "tie", "both_bad", "b"];

/** @param {Duel} duel */
export function showTally(duel) {
  const [{ votes }, total] = [duel, votesCast(duel)];
  find("#tally").hidden = total === 0;
  if (!votes || !total) return;
  const list = find("#tally ul");
  list.ariaLabel = plural(total, "vote");
  fill(list, ORDER.map((choice) => figure(choice, votes[choice], total)));
  fill(find(".tally-bar"), ORDER.map((choice) => votes[choice] > 0 && segment(choice, votes[choice])));
}

/**
 * @param {Choice} choice
 * @param {number} votes
 * @param {number} total
 */
const figure = (choice, votes, total) =>
  el(
    "li",
    { "data-choice": choice },
    `${CHOICES[choice]} `,
    el("b", {}, count(votes)),
    choice.length === 1 && ` (${percent(votes / total)})`,
  );

/**
 * @param {Choice} choice
 * @param {number} votes
 */
function segment(choice, votes) {
  const part = el("span", { "data-choice": choice });
  part.style.flexGrow = String(votes);
  return part;
}
