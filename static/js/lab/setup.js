// The folder of notes, the domains, Home Only and the judge.

import { api, ApiError } from "../api.js";
import { fill, find, stamp } from "../dom.js";
import { count, lines, plural } from "../format.js";
import { notices } from "../labels.js";
import { toast } from "../toast.js";
import { onSubmit, setValues } from "./forms.js";
import { offer } from "./parts.js";
import { drawRecipes } from "./recipes.js";
import { nameOf, refresh, vault } from "./vault.js";

/** @import { Domain, Overview, Setup, Started } from "./records.js" */

const DOMAIN_LISTS = /** @type {const} */ (["folders", "tags", "names"]);
const init = find("#init", HTMLFormElement);
const form = find("#settings", HTMLFormElement);
const judge = find("[name=judge]", HTMLSelectElement, form);
const domainList = find("#domain-list");
const unsaved = find("#unsaved");

/** @type {Setup | undefined} as it was when the form was filled */
let loaded;

export async function enter() {
  const setup = await api.get("api/lab/setup");
  if (unsaved.hidden) show(setup);
}

/** @param {Overview} overview */
export function draw(overview) {
  drawRecipes(overview);
  offerJudges();
}

function offerJudges() {
  const ids = new Set([loaded?.settings.judge ?? "", ...(vault.overview?.recipes.map(({ id }) => id) ?? [])]);
  ids.delete("");
  offer(judge, [["", "None: pass them to my pick"], ...[...ids].map((id) => [id, nameOf(id)])]);
}

/** @param {Setup} setup */
function show(setup) {
  loaded = setup;
  const { notes, domains, judge, context_bytes, unknown_as } = setup.settings;
  offerJudges();
  const rules = Object.entries(setup.home_only).map(([name, values]) => [name, values.join("\n")]);
  setValues(form, { judge, context_bytes, unknown_as, ...Object.fromEntries(rules) });
  find("input", HTMLInputElement, init).value ||= notes ?? "";
  fill(domainList, domains.map(domainRow));
  unsaved.hidden = true;
}

/**
 * @param {Element} row
 * @param {string} name
 */
const field = (row, name) => find(`[data-field=${name}]`, HTMLInputElement, row);

/** @param {Domain} domain */
function domainRow(domain) {
  const row = stamp("#domain-row");
  field(row, "name").value = domain.name;
  for (const name of DOMAIN_LISTS) field(row, name).value = domain[name].map(quoted).join(", ");
  find("button", HTMLButtonElement, row).onclick = () => {
    row.remove();
    unsaved.hidden = false;
  };
  return row;
}

/** @param {string} item such as the folder "Food, drink" */
const quoted = (item) => (item.includes(",") ? `"${item}"` : item);

/** @param {string} text */
const commaSeparated = (text) =>
  [...text.matchAll(/\s*(?:"([^"]*)"|([^,]+))/g)].map((found) => (found[1] ?? found[2]).trim()).filter(Boolean);

/** @param {Element} row */
const readDomain = (row) => ({
  name: field(row, "name").value.trim(),
  ...Object.fromEntries(DOMAIN_LISTS.map((name) => [name, commaSeparated(field(row, name).value)])),
});

form.oninput = () => (unsaved.hidden = false);
find("#new-domain").onclick = () => {
  field(domainList.appendChild(domainRow({ name: "", folders: [], tags: [], names: [] })), "name").focus();
};

onSubmit(form, async (fields) => {
  /** @type {Setup} */
  const now = await api.get("api/lab/setup");
  // The whole of it is saved, so a rule that was added elsewhere would be lost.
  if (JSON.stringify(now.home_only) !== JSON.stringify(loaded?.home_only)) {
    throw new ApiError(409, "conflict", "Home Only was changed elsewhere. Reload the page, then edit again.");
  }
  const moved = await api.put("api/lab/setup", {
    settings: {
      ...now.settings,
      domains: [...domainList.children].map(readDomain),
      judge: fields.judge ?? null,
      unknown_as: fields.unknown_as ?? null,
      context_bytes: Number(fields.context_bytes),
    },
    home_only: Object.fromEntries(Object.keys(now.home_only).map((name) => [name, lines(fields[name] ?? "")])),
  });
  show(await api.get("api/lab/setup"));
  toast(moved ? `Saved. ${plural(moved, "task")} moved to another domain.` : "Saved.");
  await refresh();
});

onSubmit(init, async ({ notes: folder }) => {
  if (!unsaved.hidden && !confirm("The settings below have not been saved, and will be read again. Go on?")) return;
  /** @type {Started & { setup: Setup }} */
  const { setup, notes, unmapped, added, unreachable } = await api.post("api/lab/init", { notes: folder });
  show(setup);
  const staying = unmapped ? `; ${count(unmapped)} in no domain will stay home` : "";
  const found = `Found ${plural(notes, "note")}${staying}. Added ${plural(added.length, "recipe")}.`;
  fill(find("#started"), [...notices([found], "good"), ...notices(unreachable)]);
  await refresh();
});
