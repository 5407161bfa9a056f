// Facts about a duel object that several pages need.

import { PLAY_S } from "../shader/program.js";

/** @import { Corner, Duel, Side } from "../records.js" */

/** @type {Side[]} */
export const SIDES = ["a", "b"];

const SHORTEST_LOOP_S = 1;

/** @param {Duel} duel */
export const isOver = (duel) => duel.phase === "done" || duel.phase === "cancelled";

/**
 * A tournament plays a cancelled duel's answers again, so that stays secret.
 * @param {Duel} duel
 */
export const isSecret = (duel) => duel.blind && (duel.tournament ? duel.phase !== "done" : !isOver(duel));

/**
 * Changes whenever the screens must start afresh.
 * @param {Duel | null} duel
 */
export const takeOf = (duel) => duel && `${duel.id}/${duel.take}`;

/** @param {Duel} duel */
export const votesCast = ({ votes }) => Object.values(votes ?? {}).reduce((sum, value) => sum + value, 0);

/** @param {Corner} corner */
export const hasFailed = (corner) => corner.status !== null && corner.status !== "OK";

/**
 * @param {Duel} duel
 * @param {string} name
 */
export const artifact = (duel, name) => `api/duels/${duel.id}/${name}`;

/** @param {Duel} duel */
export const permalink = (duel) => `duels/${duel.id}`;

/** @param {Duel} duel */
export function lengthS(duel) {
  if (duel.kind !== "terminal") return PLAY_S;
  return Math.max(...SIDES.map((side) => duel.corners[side].duration_s ?? 0)) || PLAY_S;
}

/**
 * Wraps a time that is past the end. Scripts that ended at once would only blink, so they rest on their last frame.
 * @param {number} t
 * @param {Duel} duel
 */
export function looped(t, duel) {
  const length = lengthS(duel);
  return length < SHORTEST_LOOP_S ? Math.min(t, length) : t % length;
}

/**
 * The moment that stands for the whole, where nothing may move. The last frame is often a cleared screen.
 * @param {Duel} duel
 */
export function stillS(duel) {
  const length = lengthS(duel);
  return length < SHORTEST_LOOP_S ? length : length / 2;
}
