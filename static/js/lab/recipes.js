// The list of recipes, and the dialog that edits one.

import { api, ApiError } from "../api.js";
import { el, fill, find } from "../dom.js";
import { badge } from "../labels.js";
import { attempt } from "../toast.js";
import { doing, onSubmit, openAfresh, setValues } from "./forms.js";
import { list } from "./parts.js";
import { refresh, vault } from "./vault.js";

/** @import { Overview, Recipe } from "./records.js" */

const dialog = find("#recipe-dialog", HTMLDialogElement);
const form = find("#recipe", HTMLFormElement);
const idField = find("[name=id]", HTMLInputElement, form);
const toolBoxes = [...form.querySelectorAll("input")].filter(({ name }) => name === "tools");

/** @param {Overview} overview */
export function drawRecipes({ recipes, home_recipes }) {
  const items = recipes.map((recipe) => recipeView(recipe, home_recipes.includes(recipe.id)));
  fill(find("#recipe-list"), [list(items, "There are no recipes yet.")]);
}

/**
 * @param {Recipe} recipe
 * @param {boolean} local
 */
function recipeView(recipe, local) {
  const { id, label, cli, model, prompt, system, context, tools, active } = recipe;
  const traits = [`${cli}/${model}`, system ? "own prompt" : prompt, context !== "none" && "notes", tools !== "none" && `tools: ${tools}`];
  const toggle = () => attempt(api.put("api/lab/recipes", [{ id, active: !active }])).then(refresh);
  return [
    el(
      "div",
      { class: "grow" },
      `${label || id} `,
      local ? badge("local", "good") : badge("cloud"),
      el("p", { class: "minor" }, traits.filter(Boolean).join(" · ")),
    ),
    el("label", { class: "check" }, el("input", { type: "checkbox", checked: active, onchange: toggle }), "Active"),
    el("button", { class: "small", "aria-label": `Edit ${label || id}`, onclick: () => edit(recipe) }, "Edit"),
  ];
}

/** @param {Recipe} [recipe] */
function edit(recipe) {
  openAfresh(dialog);
  idField.readOnly = Boolean(recipe);
  find("#delete-recipe").hidden = !recipe;
  if (!recipe) return;
  const { id, label, cli, model, prompt, context, system, tools } = recipe;
  setValues(form, { id, label, cli, model, prompt, context, system });
  for (const box of toolBoxes) box.checked = tools.split("+").includes(box.value);
}

find("#new-recipe").onclick = () => edit();
find("#delete-recipe").onclick = doing(async () => {
  if (!confirm(`Delete the recipe ${idField.value}? Its duels are kept.`)) return;
  await api.delete(`api/lab/recipes/${encodeURIComponent(idField.value)}`);
  dialog.close();
  await refresh();
});
onSubmit(form, async (fields) => {
  // Saving goes by id, so a new recipe would overwrite its namesake.
  if (!idField.readOnly && vault.overview?.recipes.some(({ id }) => id === fields.id)) {
    throw new ApiError(409, "conflict", `There is a recipe ${fields.id} already. Choose another id.`);
  }
  const tools = toolBoxes.filter((box) => box.checked).map((box) => box.value).join("+") || "none";
  await api.put("api/lab/recipes", [{ label: "", system: null, ...fields, tools }]);
  dialog.close();
  await refresh();
});
