// The leaderboard's page. It polls rather than joining the show, so an open tab is not an audience to spend on.

import { api, ApiError } from "../api.js";
import { el, fill, find } from "../dom.js";
import { count, plural } from "../format.js";
import { duelsOf } from "./links.js";
import { MATRIX_MODELS, matrixTable } from "./matrix.js";
import { standingsTable } from "./standings.js";
import { tallyTable } from "./tally.js";
import { valuePlot } from "./value.js";

/** @import { Leaderboard } from "./records.js" */

const REFRESH_MS = 15_000;
const RUNGS = /** @type {const} */ ([
  ["audience", "by the audience"],
  ["works", "because only one corner worked"],
  ["measures", "by the automatic measures"],
]);

const query = new URLSearchParams(location.search);
const kinds = [...find("#kinds").querySelectorAll("button")];
const audienceOnly = find("#audience-only", HTMLInputElement);
/** @type {Leaderboard | null} */
let shown = null;
let latestRequest = 0;

for (const button of kinds) button.addEventListener("click", () => choose("kind", button.value));
audienceOnly.addEventListener("change", () => choose("audience_only", String(audienceOnly.checked)));
addEventListener("resize", drawValue);
setInterval(() => document.hidden || refresh(), REFRESH_MS);
refresh();

/**
 * @param {string} name
 * @param {string} value
 */
function choose(name, value) {
  query.set(name, value);
  history.replaceState(null, "", `leaderboard?${query}`);
  refresh();
}

async function refresh() {
  const request = ++latestRequest;
  const trouble = find("#trouble");
  try {
    /** @type {Leaderboard} */
    const board = await api.get(`api/leaderboard?${query}`);
    const tally = board.kind === "terminal" ? null : await tallyTable();
    if (request !== latestRequest) return;
    trouble.hidden = true;
    if (find("#tally").textContent !== (tally?.textContent ?? "")) fill(find("#tally"), [tally]);
    if (JSON.stringify(board) !== JSON.stringify(shown)) draw(board);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    Object.assign(trouble, { textContent: error.message, hidden: false });
  }
}

/** @param {Leaderboard} board */
function draw(board) {
  shown = board;
  const rated = board.standings.length > 0;
  for (const button of kinds) button.ariaPressed = String(button.value === board.kind);
  audienceOnly.checked = board.audience_only;
  Object.assign(find("#export"), { href: `api/leaderboard.csv?${query}`, hidden: !rated });
  Object.assign(find("#nothing"), { textContent: whyEmpty(board), hidden: rated });
  find("#board").hidden = !rated;
  if (!rated) return;
  fill(find("#evidence"), evidence(board));
  fill(find("#standings"), [standingsTable(board)]);
  fill(find("#matrix"), [matrixTable(board)]);
  find("#matrix-note").textContent = board.standings.length > MATRIX_MODELS ? `The best ${MATRIX_MODELS} are shown.` : "";
  drawValue();
}

function drawValue() {
  const host = find("#value");
  if (shown?.standings.length) fill(host, [valuePlot(shown, host.clientWidth)]);
}

/** @param {Leaderboard} board */
function evidence({ kind, decided_by }) {
  const total = Object.values(decided_by).reduce((sum, duels) => sum + duels, 0);
  const parts = RUNGS.flatMap(([rung, how]) => (decided_by[rung] ? `${count(decided_by[rung])} ${how}` : []));
  return ["From ", el("a", { href: duelsOf(kind) }, plural(total, "duel")), `, decided: ${parts.join(", ")}.`];
}

/** @param {Leaderboard} board */
function whyEmpty({ audience_only }) {
  return audience_only
    ? "The audience has not yet decided a duel of this kind between two models."
    : "No duel of this kind between two models has a verdict yet. House and pasted scripts are not rated.";
}
