// Challengers that the scout found, each a click from being a recipe.

import { api } from "../api.js";
import { el, fill, find } from "../dom.js";
import { badge, notices } from "../labels.js";
import { doing, onSubmit } from "./forms.js";
import { list } from "./parts.js";
import { refresh } from "./vault.js";

/** @import { Scouted } from "./records.js" */

onSubmit(find("#scout", HTMLFormElement), async ({ web }) => {
  /** @type {Scouted} */
  const { challengers, unreachable } = await api.post("api/lab/scout", { web: Boolean(web) });
  fill(find("#challengers"), [...notices(unreachable), list(challengers.map(challengerView), "None was found.")]);
});

/** @param {Scouted["challengers"][number]} challenger */
function challengerView({ model, local, why }) {
  const button = el("button", { class: "small" }, "Add as a recipe");
  button.onclick = doing(async () => {
    await api.post("api/lab/challengers", { model });
    button.replaceWith(badge("added", "good"));
    await refresh();
  });
  return [el("div", { class: "grow" }, `${model} `, badge(local ? "local" : "cloud"), el("p", { class: "minor" }, why)), button];
}
