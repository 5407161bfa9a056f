// Every pair's record, as a grid.

import { el } from "../dom.js";
import { percent } from "../format.js";
import { duelsOf } from "./links.js";
import { shortNames } from "./standings.js";

/** @import { Leaderboard } from "./records.js" */

export const MATRIX_MODELS = 40;

/** @param {Leaderboard} board */
export function matrixTable({ kind, standings, meetings }) {
  const names = standings.slice(0, MATRIX_MODELS).map((standing) => standing.name);
  const titles = shortNames(standings);
  /** @type {Map<string, number[]>} */
  const records = new Map();
  for (const [higher, lower, wins, losses, ties] of meetings) {
    records.set(`${higher} ${lower}`, [wins, losses, ties]).set(`${lower} ${higher}`, [losses, wins, ties]);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  function cell(row, column) {
    const record = records.get(`${row} ${column}`);
    if (!record) return el("td", { class: row === column && "self" });
    const [wins, losses, ties] = record;
    const games = wins + losses + ties;
    const link = el(
      "a",
      {
        href: duelsOf(kind, names[row], names[column]),
        title: `${names[row]} against ${names[column]}: won ${wins}, lost ${losses}, tied ${ties}`,
        class: wins < losses && "behind",
      },
      percent((wins + ties / 2) / games),
      el("small", {}, record.join("-")),
    );
    // One lucky duel must not glow like twenty.
    link.style.setProperty("--strength", `${Math.round((50 * Math.abs(wins - losses)) / (games + 2))}%`);
    return el("td", {}, link);
  }

  const head = el("tr", {}, el("td"), ...names.map((name, column) => el("th", { scope: "col", title: name }, column + 1)));
  const rows = names.map((name, row) =>
    el(
      "tr",
      {},
      el("th", { scope: "row", title: name }, el("span", { class: "dim" }, `${row + 1} `), titles[row]),
      ...names.map((_, column) => cell(row, column)),
    ),
  );
  return el("table", { class: "matrix" }, el("thead", {}, head), el("tbody", {}, ...rows));
}
