// The form for a new tournament. It shows the cost first, and starts only the plan that was costed.

import { api, ApiError } from "../api.js";
import { el, fill } from "../dom.js";
import { KINDS } from "../duel/wording.js";
import { lines } from "../format.js";

/** @import { Desk, Kind } from "../records.js" */

/** @param {(plan: object) => Promise<unknown>} start */
export function planForm(start) {
  const entrants = el("textarea", {
    name: "entrants", rows: 4, required: true, spellcheck: "false", placeholder: "provider/model\nhouse/aurora",
  });
  const format = choice("format", { knockout: "Knockout", round_robin: "Round robin" });
  const kind = choice("kind", KINDS);
  const seeding = choice("seeding", { rating: "By rating", given: "As listed" });
  const bestOf = el("input", { name: "best_of", type: "number", min: 1, max: 15, value: 1, required: true });
  const voteS = el("input", { name: "vote_s", type: "number", min: 1, max: 86_400, value: 30, required: true });
  const maxTokens = el("input", { name: "max_tokens", type: "number", min: 1, max: 1_000_000, placeholder: "default" });
  const presets = el("fieldset", { class: "row", "aria-label": "Preset prompts" });
  const prompts = el("textarea", { name: "prompts", rows: 2 });
  const repair = el("input", { name: "repair", type: "checkbox" });
  const notice = el("p", { class: "notice", role: "status", hidden: true });
  const submit = el("button", { class: "primary" });
  /** @type {string | null} */
  let costed = null;

  const read = () => ({
    entrants: lines(entrants.value.replaceAll(",", "\n")).map((name) =>
      name.startsWith("house/") ? { house: name.slice("house/".length) } : { model: name, max_tokens: maxTokens.valueAsNumber || null },
    ),
    format: format.value,
    kind: kind.value,
    prompts: [...[...presets.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value), ...lines(prompts.value)],
    best_of: bestOf.disabled ? 1 : bestOf.valueAsNumber,
    seeding: seeding.value,
    vote_s: voteS.valueAsNumber,
    repair: repair.checked,
  });

  /**
   * @param {string} message
   * @param {string} [tone]
   */
  function say(message, tone = "") {
    Object.assign(notice, { textContent: message, hidden: !message, className: `notice ${tone}` });
    submit.textContent = costed ? "Start the tournament" : "Estimate the cost";
  }

  function edited() {
    costed = null;
    bestOf.disabled = format.value !== "knockout";
    say("");
  }

  /** @param {SubmitEvent} event */
  async function submitted(event) {
    event.preventDefault();
    const plan = read();
    if (plan.prompts.length === 0) return say("Tick a prompt, or write one.", "bad");
    submit.disabled = true;
    try {
      if (costed === JSON.stringify(plan)) {
        await start(plan);
        edited();
      } else {
        const { summary } = await api.post("api/tournaments/estimate", plan);
        costed = JSON.stringify(plan);
        say(summary);
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      say(error.message, "bad");
    } finally {
      submit.disabled = false;
    }
  }

  api.get("api/presenter").then((/** @type {Desk} */ desk) => {
    const offer = () => {
      const titles = desk.prompts[/** @type {Kind} */ (kind.value)].map(({ title }) => title);
      fill(presets, titles.map((value) => check(value, el("input", { type: "checkbox", value, checked: true }))));
    };
    kind.addEventListener("change", offer);
    offer();
  });
  edited();

  return el(
    "form",
    { class: "stack", oninput: edited, onsubmit: submitted },
    field("Entrants, one a line", entrants),
    el("div", { class: "thirds" }, field("Format", format), field("Kind", kind), field("Seeds", seeding)),
    el("div", { class: "thirds" }, field("Best of", bestOf), field("Vote (seconds)", voteS), field("Token budget", maxTokens)),
    presets,
    field("Prompts of your own, one a line", prompts),
    check("One repair on failure", repair),
    notice,
    submit,
  );
}

/** @type {(title: string, control: HTMLElement) => HTMLElement} */
const field = (title, control) => el("label", { class: "field" }, title, control);

/** @type {(title: string, box: HTMLElement) => HTMLElement} */
const check = (title, box) => el("label", { class: "check" }, box, title);

/** @type {(name: string, titles: Record<string, string>) => HTMLSelectElement} */
const choice = (name, titles) =>
  el("select", { name }, ...Object.entries(titles).map(([value, title]) => el("option", { value }, title)));
