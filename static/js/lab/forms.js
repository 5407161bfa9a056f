// Reading, filling and submitting the page's forms.

import { ApiError } from "../api.js";
import { find } from "../dom.js";
import { toast } from "../toast.js";

/**
 * The fields that were filled in. A ticked box is "on".
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function filledIn(form) {
  const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, string | number | null>} values
 */
export function setValues(form, values) {
  for (const [name, value] of Object.entries(values)) {
    Object.assign(find(`[name="${name}"]`, HTMLElement, form), { value: value ?? "" });
  }
}

/**
 * Does the work with its button disabled. A refusal shows in the dialog that the button is in, since a toast
 * would lie behind that; and otherwise as a toast.
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} work
 */
export async function working(button, work) {
  const alert = button.closest("dialog")?.querySelector("[role=alert]");
  const hadFocus = document.activeElement === button;
  button.disabled = true;
  try {
    await work();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (alert) Object.assign(alert, { textContent: error.message, hidden: false });
    else toast(error.message, "bad");
  } finally {
    button.disabled = false;
    if (hadFocus && document.activeElement === document.body) button.focus();
  }
}

/**
 * A click handler.
 * @param {() => Promise<unknown>} work
 * @returns {(event: Event) => unknown}
 */
export const doing = (work) => (event) => working(/** @type {HTMLButtonElement} */ (event.currentTarget), work);

/**
 * @param {HTMLFormElement} form
 * @param {(fields: Record<string, string>) => Promise<unknown>} work
 */
export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    working(find("button:not([type=button])", HTMLButtonElement, form), () => work(filledIn(form)));
  });
}

/** @param {HTMLDialogElement} dialog */
export function openAfresh(dialog) {
  find("form", HTMLFormElement, dialog).reset();
  find("[role=alert]", HTMLElement, dialog).hidden = true;
  find("[data-close]", HTMLElement, dialog).onclick = () => dialog.close();
  dialog.showModal();
}
