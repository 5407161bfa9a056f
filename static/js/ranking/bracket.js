// A tournament as viewers see it. Entrants stand in seed order and in no corner's colour, so blind stays blind.

import { el } from "../dom.js";
import { badge } from "../labels.js";

/** @import { Bracket, Entrant, Match } from "./records.js" */

const WIDEST_ROUND = 8; // larger rounds leave the tree once they are over
const WIDEST_GRID = 12;
const WAYS = { bye: "bye", seed: "level, so the higher seed", walkover: "walkover" };

/** @param {Bracket} bracket */
export function bracketView(bracket) {
  const body = bracket.format === "knockout" ? tree(bracket) : league(bracket);
  return el(
    "section",
    { class: "bracket", "aria-label": "Tournament" },
    el("header", {}, el("h2", {}, title(bracket)), el("p", { class: bracket.state === "done" ? "good" : "dim" }, progress(bracket))),
    el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Results" }, body),
  );
}

/**
 * One line, for beside the duel in play.
 * @param {Bracket} bracket
 */
export function bracketStrip(bracket) {
  const round = bracket.rounds.findIndex((matches) => matches.some((match) => match.playing));
  const match = bracket.rounds[round]?.find((match) => match.playing);
  return el(
    "p",
    { class: "bracket-strip" },
    badge(match && bracket.format === "knockout" ? roundName(bracket, round) : title(bracket), "warn"),
    match && el("span", {}, match.first, el("b", {}, ` ${match.first_wins}–${match.second_wins} `), match.second),
    match && el("span", { class: "dim" }, "in either corner"),
    el("span", { class: bracket.state === "done" ? "good" : "dim" }, progress(bracket)),
  );
}

/** @param {Bracket} bracket */
export function title({ format, best_of }) {
  return format === "round_robin" ? "Round robin" : `Knockout${best_of > 1 ? `, best of ${best_of}` : ""}`;
}

/** @param {Bracket} bracket */
export function progress({ format, state, champion, played, to_play }) {
  if (state === "done") return champion ? `★ ${champion} wins` : "Level at the top";
  const duels = `${played} of ${played + to_play}${format === "knockout" ? "+" : ""} duels`;
  return state === "running" ? `${duels} played` : `${state === "paused" ? "Paused" : "Cancelled"} at ${duels}`;
}

/**
 * @param {Bracket} bracket
 * @param {number} round
 */
function roundName({ rounds }, round) {
  return ["Final", "Semi-final", "Quarter-final"][rounds.length - 1 - round] ?? `Round of ${rounds[round].length * 2}`;
}

/** @param {Bracket} bracket */
function tree(bracket) {
  const seeds = new Map(bracket.entrants.map(({ name, seed }) => [name, seed]));

  /**
   * @param {Match} match
   * @param {string | null} name
   * @param {number} wins
   */
  const line = (match, name, wins) =>
    el(
      "p",
      { class: name === null || (match.over && name !== match.winner) ? "dim" : match.over && "good" },
      el("small", {}, name && seeds.get(name)),
      el("span", { class: "clip", title: name }, name ?? (match.by === "bye" ? "bye" : "…")),
      match.first && match.second && el("b", {}, wins),
    );

  /** @param {Match} match */
  const box = (match) =>
    el(
      "div",
      { class: "match", "aria-current": match.playing && "true" },
      line(match, match.first, match.first_wins),
      line(match, match.second, match.second_wins),
      match.by && match.by !== "bye" && el("small", { class: "dim" }, WAYS[match.by]),
    );

  const columns = bracket.rounds.map((matches, round) => {
    const past = matches.length > WIDEST_ROUND && matches.every((match) => match.over);
    const list = el("ol", {}, ...matches.map((match) => el("li", {}, box(match))));
    return !past && el("div", { class: "round" }, el("h3", {}, roundName(bracket, round)), list);
  });
  return el("div", { class: "tree" }, ...columns);
}

/** @param {Bracket} bracket */
function league({ entrants, rounds }) {
  const matches = rounds.flat();
  const rivals = entrants.length <= WIDEST_GRID ? entrants : [];
  const playing = matches.find((match) => match.playing);

  /**
   * @param {Entrant} entrant
   * @param {Entrant} rival
   */
  function score({ name }, rival) {
    const match = matches.find((m) => (m.first === name && m.second === rival.name) || (m.second === name && m.first === rival.name));
    if (!match) return el("td", { class: "versus self" });
    const wins = [match.first_wins, match.second_wins];
    if (match.second === name) wins.reverse();
    const begun = match.playing || wins[0] + wins[1] + match.ties > 0;
    const tone = match.playing ? "warn" : wins[0] > wins[1] ? "good" : "dim";
    return el("td", { class: `versus ${tone}` }, begun ? wins.join("–") : "·");
  }

  const rows = entrants.map((entrant, place) =>
    el(
      "tr",
      { "aria-current": (playing?.first === entrant.name || playing?.second === entrant.name) && "true" },
      el("td", { class: "number dim" }, place + 1),
      el("th", { scope: "row" }, entrant.name, entrant.withdrawn && el("span", { class: "dim" }, " (withdrawn)")),
      el("td", { class: "number" }, el("b", {}, entrant.wins + entrant.ties / 2)),
      el("td", { class: "number dim" }, `${entrant.wins}-${entrant.losses}-${entrant.ties}`),
      ...rivals.map((rival) => score(entrant, rival)),
    ),
  );
  const head = el(
    "tr",
    {},
    ...["#", "entrant", "points", "W-L-T"].map((text) => el("th", { class: text !== "entrant" && "number" }, text)),
    ...rivals.map(({ name }, place) => el("th", { class: "versus", title: name }, `v ${place + 1}`)),
  );
  return el("table", { class: "league" }, el("thead", {}, head), el("tbody", {}, ...rows));
}
