// New tasks: from an export, or typed.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { count, plural } from "../format.js";
import { notices } from "../labels.js";
import { attempt, toast } from "../toast.js";
import { onSubmit } from "./forms.js";
import { leagueName, tally } from "./parts.js";
import { enter as listTasks } from "./tasks.js";
import { refresh } from "./vault.js";

/** @import { Report } from "./records.js" */

const POLL_MS = 400;
const bar = find("#import-progress", HTMLProgressElement);
const newTask = find("#new-task", HTMLFormElement);

onSubmit(find("#import", HTMLFormElement), async ({ path = "" }) => {
  fill(find("#import-report"), []);
  Object.assign(bar, { hidden: false, value: 0 });
  const polling = setInterval(async () => (bar.value = (await attempt(api.get("api/lab/import")))?.share ?? 0), POLL_MS);
  try {
    // File managers copy a path with quotes around it.
    showReport(await api.post("api/lab/import", { paths: [path.replace(/^(["'])(.*)\1$/, "$2")] }));
  } finally {
    clearInterval(polling);
    bar.hidden = true;
  }
  await Promise.all([listTasks(), refresh()]);
});

onSubmit(newTask, async ({ sentinel, ...fields }) => {
  const task = await api.post("api/lab/tasks", { prompt: "", ...fields, sentinel: Boolean(sentinel) });
  newTask.reset();
  toast(`Added to ${leagueName(task)}.`);
  await Promise.all([listTasks(), refresh()]);
});

/** @param {Report} report */
function showReport({ added, skipped, formats, domains, problems }) {
  const from = Object.keys(formats).join(", ");
  fill(find("#import-report"), [
    ...notices([`Added ${plural(added, "task")} from ${from}${added ? `: ${tally(domains)}` : ""}.`], "good"),
    ...Object.entries(skipped).map(([why, amount]) => el("p", { class: "dim" }, `Skipped ${count(amount)}: ${why}.`)),
    ...notices(problems),
  ]);
}
