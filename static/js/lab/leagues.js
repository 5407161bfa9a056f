// The league tables, and the latest duels with both answers.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { count, dollars, plural, seconds } from "../format.js";
import { badge } from "../labels.js";
import { flagButton } from "./flag.js";
import { leagueName, list, nothing, offerDomains, RUNGS, verdictBadge } from "./parts.js";
import { domainsOf, nameOf, vault } from "./vault.js";

/** @import { Duel, LeagueTable, Letter, Overview, Row } from "./records.js" */

const domain = find("#league-domain", HTMLSelectElement);
domain.addEventListener("change", () => vault.overview && draw(vault.overview));

/** @type {Duel[]} */
let duels = [];
let duelsAreDrawn = false;

export async function enter() {
  duels = await api.get("api/lab/duels");
  duelsAreDrawn = false;
  if (vault.overview) draw(vault.overview);
}

/** @param {Overview} overview */
export function draw(overview) {
  offerDomains(domain, domainsOf(overview));
  const chosen = overview.leagues.filter(({ league }) => !domain.value || league.domain === domain.value);
  const played = chosen.filter(({ rows }) => rows.length).sort((first, second) => second.games - first.games);
  fill(find("#league-list"), played.length ? played.map(card) : [nothing("No duel has been decided here yet.")]);
  // Drawn once, so that a duel being read stays open.
  if (!duelsAreDrawn) fill(find("#duel-list"), [list(duels.map((duel) => [duelView(duel)]), "None yet.", "")]);
  duelsAreDrawn = true;
}

/** @param {LeagueTable} table */
function card({ league, tasks, games, route, rows }) {
  const headings = ["Won", "Lost", "Tied", "Cost", "Time"].map((title) => el("th", { class: "number" }, title));
  return el(
    "section",
    { class: "panel stack" },
    el(
      "div",
      { class: "row spread" },
      el("h2", {}, leagueName(league)),
      el("span", { class: "minor" }, `${plural(games, "duel")} · ${plural(tasks, "task")}`),
    ),
    route && el("p", {}, `→ ${nameOf(route.recipe) || "no recipe"} `, verdictBadge(route)),
    el(
      "div",
      { class: "scroll", tabindex: 0 },
      el(
        "table",
        {},
        el("thead", {}, el("tr", {}, el("th", {}, "Recipe"), ...headings)),
        el("tbody", {}, ...rows.map((row) => rowView(row, row.recipe === route?.recipe))),
      ),
    ),
  );
}

/**
 * @param {Row} row
 * @param {boolean} routed
 */
function rowView({ recipe, wins, losses, ties, cost_usd, ms }, routed) {
  const price = cost_usd === null || ms === null ? ["–", "–"] : [dollars(cost_usd), seconds(ms / 1000)];
  const cells = [...[wins, losses, ties].map(count), ...price].map((text) => el("td", { class: "number" }, text));
  return el("tr", { class: routed && "routed" }, el("th", { scope: "row" }, nameOf(recipe)), ...cells);
}

/** @param {Duel} duel */
function duelView(duel) {
  const { task, league, outcome, decided_by, why } = duel;
  const winner = outcome === "a" || outcome === "b" ? `${nameOf(duel[outcome].recipe)} won` : "a tie";
  const result = outcome === "error" ? "a call failed" : `${winner} ${RUNGS[decided_by] ?? ""}`;
  const brief = task.prompt.length > 120 ? `${task.prompt.slice(0, 120)}…` : task.prompt;
  return el(
    "details",
    { class: "duel" },
    el("summary", {}, brief, el("span", { class: "minor" }, ` ${leagueName(league)} · ${result}`)),
    el(
      "div",
      { class: "stack" },
      brief !== task.prompt && el("p", { class: "words question", tabindex: 0 }, task.prompt),
      why && el("p", { class: "dim" }, why),
      el("div", { class: "answers" }, answerView(duel, "a"), answerView(duel, "b")),
    ),
  );
}

/**
 * @param {Duel} duel
 * @param {Letter} side
 */
function answerView(duel, side) {
  const { recipe, reply, error, check, cost_usd, ms } = duel[side];
  return el(
    "article",
    { class: "panel answer", "data-side": side },
    el("div", { class: "row spread" }, el("h3", {}, nameOf(recipe)), flagButton(duel.id, side, nameOf(recipe))),
    el("p", { class: "words", tabindex: 0 }, reply || error),
    el(
      "p",
      { class: "row minor" },
      `${dollars(cost_usd)} · ${seconds(ms / 1000)}`,
      check && badge(check.pass ? "passed" : "failed", check.pass ? "good" : "bad"),
      check?.detail,
    ),
  );
}
