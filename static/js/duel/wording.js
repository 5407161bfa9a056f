// A duel's state in words.

import { plural } from "../format.js";
import { SIDES } from "./duel.js";

/** @import { Choice, Corner, Duel, Kind, Status } from "../records.js" */

/** @type {Record<Kind, string>} */
export const KINDS = { terminal: "Terminal", glsl: "GLSL", wgsl: "WGSL" };

/** @type {Record<Choice, string>} */
export const CHOICES = { a: "A", b: "B", tie: "Tie", both_bad: "Both bad" };

const RUNGS = {
  works: "as only one corner drew a moving picture.",
  audience: "by the audience's vote.",
  measures: "by the automatic measures, not by an audience.",
};

/** @param {Status} status */
export const statusWords = (status) => status.replace("_", " ");

/**
 * @param {Duel} duel
 * @returns {{ title: string, note: string }}
 */
export function headline(duel) {
  const repairable = SIDES.some((side) => duel.corners[side].repairable);
  switch (duel.phase) {
    case "queued":
      return { title: "Up next", note: "" };
    case "composing":
      return { title: duel.take > 1 ? "Repairing" : "Composing", note: "" };
    case "ready":
      return repairable
        ? { title: "Repair?", note: "A failed corner may have one chance to fix its code." }
        : { title: "Ready", note: duel.hold ? "Both answers are in. Waiting for the presenter." : "" };
    case "running":
      return { title: "Running", note: "" };
    case "voting":
      return { title: "Vote now", note: "Names and the tally stay hidden until the reveal." };
    case "done":
      return outcome(duel);
    case "cancelled":
      return { title: duel.interrupted ? "Interrupted" : "Cancelled", note: duel.error ?? "" };
  }
}

/** @param {Duel} duel */
function outcome(duel) {
  const { verdict, blind, corners } = duel;
  if (verdict?.winner === "void") {
    return { title: "Void", note: "A corner failed through no fault of its own, so this duel does not count." };
  }
  if (!verdict?.rung || verdict.winner === "none") {
    return { title: "Finished", note: `${blind ? "Nobody voted" : "Only a blind duel takes votes"}, so there is no verdict.` };
  }
  if (verdict.winner === "tie") return { title: "Tied", note: `A tie, ${RUNGS[verdict.rung]}` };
  const { winner, rung } = verdict;
  return { title: `${winner.toUpperCase()} wins`, note: `${corners[winner].name} wins, ${RUNGS[rung]}` };
}

/**
 * @param {Duel} duel
 * @returns {string[]}
 */
export function duelMarks(duel) {
  const marks = [KINDS[duel.kind], duel.blind && "blind", duel.tournament && "tournament", duel.label];
  return marks.filter((mark) => typeof mark === "string");
}

/**
 * @param {Corner} corner
 * @returns {string[]}
 */
export function cornerMarks(corner) {
  const marks = [
    corner.source === "house" && "house script",
    corner.source === "script" && "supplied",
    corner.repaired_from && "repaired",
    corner.possible_cache && "possible cache",
    corner.throttled && "throttled",
  ];
  return marks.filter((mark) => typeof mark === "string");
}

/** @param {{ web: number, ssh: number }} crowd */
export const crowdWords = ({ web, ssh }) => plural(web + ssh, "viewer") + (ssh ? ` (${ssh} on ssh)` : "");
