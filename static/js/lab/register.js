// The register of adverse events, the suspensions that follow from it, and the sentinels that add to it.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { plural, when } from "../format.js";
import { badge } from "../labels.js";
import { attempt, toast } from "../toast.js";
import { openFlag } from "./flag.js";
import { doing } from "./forms.js";
import { domainName, list, spoken } from "./parts.js";
import { nameOf, refresh } from "./vault.js";

/** @import { AdverseEvent, Overview, Round, Suspended } from "./records.js" */

/** @type {Record<string, string>} */
const TONES = { major: "warn", severe: "bad", lifted: "good" };
const weekly = find("#sentinels-on", HTMLInputElement);

find("#new-flag").onclick = () => openFlag("Flag a model");
find("#run-sentinels").onclick = doing(async () => {
  const rounds = await api.post("api/lab/sentinels");
  toast(rounds.length ? `Checked ${plural(rounds.length, "recipe")}.` : "No routed recipe could be checked.");
  await refresh();
});
weekly.onchange = async () => {
  await attempt(api.put("api/lab/sentinels", { on: weekly.checked }));
  await attempt(enter());
};

export async function enter() {
  weekly.checked = (await api.get("api/lab/setup")).settings.sentinels;
}

/** @param {Overview} overview */
export function draw({ policy, register, sentinels }) {
  fill(find("#suspensions"), policy.suspended.map(suspensionView));
  fill(find("#events"), [list(register.map(eventView), "Nothing has been flagged.", "route")]);
  fill(find("#rounds"), [list(sentinels.map(roundView), "They have not run yet.", "route")]);
}

/** @param {Suspended} suspension */
function suspensionView({ model, domain, until, why }) {
  const lift = doing(async () => {
    await api.post("api/lab/lifts", { model, domain });
    await refresh();
  });
  const text = `${model} is suspended in ${domainName(domain)} until ${until.slice(0, 10)}: ${why}`;
  return el(
    "div",
    { class: "notice bad row" },
    el("p", { class: "grow" }, text),
    el("button", { class: "small", onclick: lift }, "Lift"),
  );
}

/** @param {AdverseEvent} event */
function eventView({ ts, model, domain, severity = "", kind = "other", what, source }) {
  const grade = kind === "lift" ? "lifted" : severity;
  return [
    el("div", {}, `${model} in ${domainName(domain)}`, el("p", { class: "minor" }, when(ts / 1000))),
    el("p", {}, grade && badge(grade, TONES[grade]), kind !== "lift" && ` ${spoken(kind)}`),
    el("p", { class: "dim" }, what, source && source !== "user" && ` (${source})`),
  ];
}

/** @param {Round} round */
function roundView({ ts, recipe, passed, failed, lost, error }) {
  const state = error ? badge("unfinished", "warn") : lost.length ? badge("got worse", "bad") : badge("steady", "good");
  const worse = lost.length > 0 && ` It failed ${lost.length} twice that it used to pass.`;
  return [
    el("div", {}, nameOf(recipe), el("p", { class: "minor" }, when(ts / 1000))),
    el("p", {}, state),
    el("p", { class: "dim" }, error ?? `Passed ${passed.length} of ${passed.length + failed.length}.`, worse),
  ];
}
