// The presenter's panel: the latest tournaments, what can be done to each, and the form for another.

import { api } from "../api.js";
import { el, fill } from "../dom.js";
import { dollars, when } from "../format.js";
import { attempt } from "../toast.js";
import { progress, title } from "./bracket.js";
import { planForm } from "./plan.js";

/** @import { LiveShow } from "../live/show.js" */
/** @import { Report } from "./records.js" */

/**
 * @param {HTMLElement} host
 * @param {LiveShow} show
 */
export function mountTournament(host, show) {
  const list = el("div", { class: "stack" });
  const form = planForm(async (plan) => {
    await api.post("api/tournaments", plan);
    await refresh();
  });
  let shown = "";
  let latestRequest = 0;

  async function refresh() {
    const request = ++latestRequest;
    /** @type {{ tournaments: Report[] } | undefined} */
    const answer = await attempt(api.get("api/tournaments"));
    if (!answer || request !== latestRequest || JSON.stringify(answer) === shown) return;
    shown = JSON.stringify(answer);
    const worthShowing = answer.tournaments.filter(
      ({ bracket: { state } }, place) => state === "running" || state === "paused" || (state === "done" && place === 0),
    );
    fill(list, worthShowing.map((report) => card(report, refresh)));
    list.hidden = worthShowing.length === 0;
    form.hidden = worthShowing.some(({ bracket }) => bracket.state === "running");
  }

  host.append(el("div", { class: "stack tournaments" }, list, form));
  show.on("tournament", refresh);
  refresh();
}

/**
 * @param {Report} report
 * @param {() => Promise<void>} refresh
 */
function card({ bracket, created_at, spent_usd, problem }, refresh) {
  const { id, state, entrants, played, to_play } = bracket;
  const without = el(
    "select",
    { "aria-label": "Entrants to resume with" },
    el("option", { value: "" }, "with everyone"),
    ...entrants.map(({ name, withdrawn }) => !withdrawn && el("option", { value: name }, `without ${name}`)),
  );

  /**
   * @param {string} action
   * @param {object} [body]
   */
  async function act(action, body) {
    await attempt(api.post(`api/tournaments/${id}/${action}`, body));
    await refresh();
  }

  const resume = () => act("resume", { without: without.value ? [without.value] : [] });
  const cancel = () => confirm("Cancel this tournament for good? Its finished duels stay rated.") && act("cancel");
  const pauseHint = "The duels that are already paid for are played first";
  return el(
    "article",
    { class: "stack", "data-state": state },
    el("p", {}, `${title(bracket)}, ${entrants.length} entrants `, el("span", { class: "dim" }, when(created_at))),
    el("progress", { value: played, max: played + to_play, "aria-label": "Duels played" }),
    el("p", { class: "dim" }, `${progress(bracket)} · ${dollars(spent_usd)} spent`),
    problem && el("p", { class: "notice warn" }, problem),
    state !== "done" &&
      el(
        "div",
        { class: "row" },
        state === "running" && el("button", { title: pauseHint, onclick: () => act("pause") }, "Pause"),
        state === "paused" && el("button", { class: "primary", onclick: resume }, "Resume"),
        state === "paused" && without,
        el("button", { class: "danger", onclick: cancel }, "Cancel"),
      ),
  );
}
