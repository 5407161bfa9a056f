// The task list, a page at a time, and corrections to some of its tasks or to all that match.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { count, plural } from "../format.js";
import { badge } from "../labels.js";
import { attempt, toast } from "../toast.js";
import { doing, filledIn, onSubmit } from "./forms.js";
import { leagueName, offerDomains } from "./parts.js";
import { domainsOf, refresh } from "./vault.js";

/** @import { Overview, TaskPage } from "./records.js" */

const PAGE_TASKS = 25;
const TYPING_PAUSE_MS = 200;
const filter = find("#task-filter", HTMLFormElement);
const correction = find("#correction", HTMLFormElement);
const everyMatch = find("#all-tasks", HTMLInputElement);
const list = find("#task-list");

/** What is on the screen. A correction goes by this, and not by a filter that is still being typed. */
let listed = { where: {}, offset: 0, total: 0 };
let latest = 0;
let typing = 0;

const boxes = () => [...list.querySelectorAll("input")];
const tickedIds = () => boxes().filter((box) => box.checked).map((box) => box.value);
const chosenCount = () => (everyMatch.checked ? listed.total : tickedIds().length);

export const enter = () => load(listed.offset);

/** @param {Overview} overview */
export function draw(overview) {
  offerDomains(find("[name=domain]", HTMLSelectElement, filter), domainsOf(overview));
}

/**
 * @param {number} offset
 * @returns {Promise<void>}
 */
async function load(offset) {
  const [turn, where] = [++latest, filledIn(filter)];
  const query = new URLSearchParams({ ...where, offset: `${offset}`, count: `${PAGE_TASKS}` });
  /** @type {TaskPage} */
  const { total, tasks } = await api.get(`api/lab/tasks?${query}`);
  if (turn !== latest) return;
  if (offset && !tasks.length) return load(0);
  listed = { where, offset, total };
  fill(list, tasks.map(taskView));
  const range = `${count(offset + 1)}–${count(offset + tasks.length)} of ${count(total)}`;
  find("#task-range").textContent = total ? range : "No tasks here.";
  find("#earlier-tasks", HTMLButtonElement).disabled = !offset;
  find("#later-tasks", HTMLButtonElement).disabled = offset + tasks.length >= total;
  find("#all-tasks-label").textContent = `Select all ${count(total)}`;
  Object.assign(everyMatch, { checked: false, disabled: !total });
  showChosen();
}

/** @param {TaskPage["tasks"][number]} view */
function taskView({ task, stays_home }) {
  const { id, prompt, origin, source, check, expected } = task;
  const facts = [leagueName(task), origin ?? source, check && `check: ${check.type}`, expected && "known answer"];
  const label = el(
    "label",
    { class: "task" },
    el("input", { type: "checkbox", value: id }),
    el("span", { class: "words" }, prompt),
    el("span", { class: "row minor" }, facts.filter(Boolean).join(" · "), stays_home && badge("Home Only", "good"), stays_home),
  );
  return el("li", {}, label);
}

function showChosen() {
  correction.hidden = !chosenCount();
  find("#correct").textContent = `Change ${count(chosenCount())}`;
}

/**
 * @param {object} change
 * @param {string} verb
 */
async function correct(change, verb) {
  const where = everyMatch.checked ? listed.where : { ids: tickedIds() };
  toast(`${verb} ${plural(await api.post("api/lab/corrections", { where, change }), "task")}.`);
  correction.reset();
  await refresh();
  await enter();
}

filter.onsubmit = (event) => event.preventDefault();
filter.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => attempt(load(0)), TYPING_PAUSE_MS);
};
everyMatch.onchange = () => {
  for (const box of boxes()) box.checked = everyMatch.checked;
  showChosen();
};
list.onchange = () => {
  everyMatch.checked = false;
  showChosen();
};
find("#earlier-tasks").onclick = () => attempt(load(Math.max(0, listed.offset - PAGE_TASKS)));
find("#later-tasks").onclick = () => attempt(load(listed.offset + PAGE_TASKS));
find("#remove-tasks").onclick = doing(async () => {
  const question = `Remove ${plural(chosenCount(), "task")}? Importing again will not bring them back.`;
  if (confirm(question)) await correct({ remove: true }, "Removed");
});
onSubmit(correction, ({ home_only, ...league }) =>
  correct({ ...league, home_only: home_only && JSON.parse(home_only) }, "Changed"),
);
