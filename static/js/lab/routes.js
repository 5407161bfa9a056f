// The first tab: getting started, the headline figures, the routes and the month's spend.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { count, dollars, percent, plural } from "../format.js";
import { badge } from "../labels.js";
import { onSubmit } from "./forms.js";
import { figure, leagueName, list, RUNGS, spoken, tally, verdictBadge } from "./parts.js";
import { nameOf } from "./vault.js";

/** @import { Explanation, Overview } from "./records.js" */

find("#router").textContent = new URL("v1", document.baseURI).href;

onSubmit(find("#ask", HTMLFormElement), async ({ prompt = "" }) => {
  /** @type {Explanation} */
  const { league, stays_home, recipes, why } = await api.post("api/lab/route", { prompt });
  const [first, ...fallbacks] = recipes.map(({ id }) => nameOf(id));
  fill(find("#explanation"), [
    el("p", { class: "row" }, `${leagueName(league)} → ${first ?? "no recipe"}`, stays_home && badge("Home Only")),
    stays_home && el("p", {}, `It stays on local models, since ${stays_home}.`),
    el("p", { class: "dim" }, why, fallbacks.length > 0 && ` If it fails: ${fallbacks.join(", then ")}.`),
  ]);
});

/** @param {Overview} overview */
export function draw(overview) {
  drawSteps(overview);
  fill(find("#figures"), overview.duels ? figures(overview) : []);
  fill(find("#route-list"), [routeList(overview.findings)]);
  const spent = Object.entries(overview.spend_by_recipe).map(([id, usd]) => [el("span", {}, nameOf(id)), dollars(usd)]);
  fill(find("#spend"), [list(spent, `Nothing yet, of a cap of ${dollars(overview.policy.budget.cap_usd)}.`)]);
}

/** @param {Overview} overview */
function drawSteps({ recipes, tasks, duels, decided_by }) {
  const done = { recipes: recipes.length, tasks, duels, advice: Object.keys(decided_by).length };
  for (const [step, amount] of Object.entries(done)) find(`[data-step=${step}]`).classList.toggle("done", amount > 0);
  find("#start").hidden = done.advice > 0;
}

/** @param {Overview} overview */
function figures({ savings, policy: { budget, unblinding }, duels, decided_by, tasks }) {
  const saving = savings
    ? `an estimate: ${dollars(savings.routed_usd)} a task, against ${dollars(savings.baseline_usd)} on ${nameOf(savings.baseline)}`
    : "no paid recipe has been priced by a duel";
  return [
    figure("Routing saves", savings ? percent(savings.share) : "–", saving),
    figure("Spent this month", dollars(budget.spent_usd), `of a cap of ${dollars(budget.cap_usd)}`),
    figure(
      "Unblinding score",
      unblinding.score === null ? "–" : percent(unblinding.score),
      `${count(unblinding.agree)} of ${plural(unblinding.picks, "blind pick")} matched the route then in force`,
    ),
    figure("Duels", count(duels), tally(decided_by, RUNGS) || `none decided yet, on ${plural(tasks, "task")}`),
  ];
}

/** @param {Overview["findings"]} findings */
function routeList(findings) {
  const items = findings.map(([tasks, route]) => [
    el("div", {}, spoken(tasks), el("p", { class: "minor" }, plural(route.games, "duel"))),
    el("div", {}, el("strong", {}, nameOf(route.recipe) || "no recipe"), el("p", {}, verdictBadge(route))),
    el("p", { class: "dim" }, route.why),
  ]);
  return list(items, "There are no routes yet.", "route");
}
