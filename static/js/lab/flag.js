// The dialog that files an adverse event, against one answer or against a model.

import { api } from "../api.js";
import { el, find } from "../dom.js";
import { toast } from "../toast.js";
import { onSubmit, openAfresh } from "./forms.js";
import { offer } from "./parts.js";
import { refresh, vault } from "./vault.js";

/** @import { Letter } from "./records.js" */

const dialog = find("#flag-dialog", HTMLDialogElement);
/** @type {{ duel: string, side: Letter } | undefined} */
let answer;

/**
 * @param {string} title
 * @param {typeof answer} [flagged] without it, the user names a model and a domain
 */
export function openFlag(title, flagged) {
  answer = flagged;
  find("#flag-title").textContent = title;
  Object.assign(find("#flag-target"), { hidden: Boolean(answer), disabled: Boolean(answer) });
  const models = new Set(vault.overview?.recipes.map(({ model }) => model));
  offer(find("[name=model]", HTMLSelectElement, dialog), [...models].map((model) => [model]));
  openAfresh(dialog);
}

/**
 * @param {string} duel
 * @param {Letter} side
 * @param {string} name
 */
export function flagButton(duel, side, name) {
  const title = `Flag ${name}`;
  return el("button", { class: "small", "aria-label": title, onclick: () => openFlag(title, { duel, side }) }, "Flag");
}

onSubmit(find("#flag", HTMLFormElement), async (fields) => {
  const before = vault.overview?.policy.suspended.length ?? 0;
  const { event, suspended } = await api.post("api/lab/flags", { ...fields, ...answer });
  dialog.close();
  toast(suspended.length > before ? `Filed. ${event.model} is suspended, and its routes have moved.` : "Filed.");
  await refresh();
});
