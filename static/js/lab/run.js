// A run: what is wanted, then its cost and what would leave this machine, then its progress.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { count, dollars, plural } from "../format.js";
import { notices } from "../labels.js";
import { attempt } from "../toast.js";
import { doing, filledIn, onSubmit } from "./forms.js";
import { figure, leagueName, offerDomains, RUNGS, tally } from "./parts.js";
import { domainsOf, refresh } from "./vault.js";

/** @import { Overview, Plan, Progress } from "./records.js" */

const POLL_MS = 500;
const wanted = find("#wanted", HTMLFormElement);
const planPanel = find("#plan");
let polling = 0;

/** @param {Overview} overview */
export function draw(overview) {
  offerDomains(find("[name=domain]", HTMLSelectElement, wanted), domainsOf(overview));
}

export async function enter() {
  showProgress(await api.get("api/lab/run"));
}

wanted.oninput = () => (planPanel.hidden = true);
onSubmit(wanted, makePlan);
find("#cancel-run").onclick = doing(() => api.delete("api/lab/run"));

async function makePlan() {
  const { duels, local_only, ...where } = filledIn(wanted);
  showPlan(await api.post("api/lab/plan", { ...where, duels: duels && Number(duels), local_only: Boolean(local_only) }));
}

/** @param {Plan} plan */
function showPlan(plan) {
  const { id, resumed, bookings, cloud, prompts, notes, remarks } = plan;
  const needsConsent = prompts.length + notes.length > 0;
  const consent = el("input", { type: "checkbox", required: true });
  const form = el(
    "form",
    { class: "stack" },
    ...(needsConsent ? [...outgoing(plan), el("label", { class: "check" }, consent, "I have read these, and they may be sent")] : []),
    el("div", {}, el("button", { class: "primary" }, `Start ${plural(bookings.length, "duel")}`)),
  );
  onSubmit(form, async () => {
    showProgress(await api.post("api/lab/run", { plan: id, confirmed: consent.checked }));
    planPanel.hidden = true;
  });
  const leagues = new Set(bookings.map(({ league }) => leagueName(league)));
  const figures = [
    figure("Duels", count(bookings.length), `in ${plural(leagues.size, "league")}`),
    figure("Likely cost", dollars(plan.likely_usd), `at most ${dollars(plan.worst_usd)}`),
    figure("Left this month", dollars(plan.left_usd), "the run stops at the cap"),
  ];
  const where = cloud.length ? `Cloud models in this run: ${cloud.join(", ")}.` : "Every model in this run is local.";
  fill(planPanel, [
    el("h2", {}, !bookings.length ? "Nothing to run" : resumed ? "The rest of an interrupted run" : "The plan"),
    ...notices(remarks),
    ...(bookings.length ? [el("dl", { class: "figures" }, ...figures), el("p", { class: "dim" }, where), form] : []),
  ]);
  planPanel.hidden = false;
}

/**
 * In full, since what is cut off could be what should not be sent.
 * @param {Plan} plan
 */
function outgoing({ prompts, notes }) {
  const what = [prompts.length && plural(prompts.length, "prompt"), notes.length && plural(notes.length, "note")];
  const items = [
    ...prompts.map(({ id, domain, prompt }) => item(domain, prompt, keepHomeButton(id))),
    ...notes.map((path) => item("note", path)),
  ];
  return [
    ...notices([`${what.filter(Boolean).join(" and ")} would go to a cloud model for the first time.`]),
    el("ul", { class: "items outgoing", tabindex: 0, "aria-label": "What would be sent" }, ...items),
  ];
}

/**
 * @param {string} kind
 * @param {string} text
 * @param {HTMLElement} [button]
 */
const item = (kind, text, button) =>
  el("li", { class: "row" }, el("p", { class: "words grow" }, el("span", { class: "minor" }, `${kind} `), text), button);

/** @param {string} taskId */
function keepHomeButton(taskId) {
  const onclick = doing(async () => {
    await api.post("api/lab/corrections", { where: { ids: [taskId] }, change: { home_only: true } });
    await makePlan();
  });
  return el("button", { type: "button", class: "small", onclick }, "Keep home");
}

/** @param {Progress} progress */
function showProgress({ running, total, done, cost_usd, outcomes, errors, stopped }) {
  const wasRunning = polling !== 0;
  clearTimeout(polling);
  polling = running ? setTimeout(() => attempt(enter()), POLL_MS) : 0;
  if (wasRunning && !running) refresh();
  find("#progress").hidden = !total && !stopped;
  find("#cancel-run").hidden = !running;
  find("#run-title").textContent = `${running ? "Running" : stopped ? "Stopped" : "Finished"}: ${count(done)} of ${count(total)}`;
  Object.assign(find("#run-bar"), { max: total || 1, value: done });
  fill(find("#run-facts"), [
    el("p", {}, [`${dollars(cost_usd)} spent`, tally(outcomes, RUNGS)].filter(Boolean).join(" · ")),
    ...notices(stopped ? [stopped, ...errors] : errors),
    outcomes.pending > 0 && el("div", {}, el("a", { class: "button", href: "lab#pick" }, "Go and pick")),
  ]);
}
