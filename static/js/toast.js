// Short notices at the foot of the page, which screen readers announce.

import { ApiError } from "./api.js";
import { el } from "./dom.js";

const SHOWN_MS = { good: 3000, bad: 9000 };
const tray = document.body.appendChild(el("div", { class: "toasts", "aria-live": "polite" }));

/**
 * @param {string} message
 * @param {"good" | "bad"} [tone]
 */
export function toast(message, tone = "good") {
  const notice = el("p", { class: `notice ${tone}` }, message);
  tray.replaceChildren(notice);
  setTimeout(() => notice.remove(), SHOWN_MS[tone]);
}

/**
 * Awaits what the user asked for, and tells them if the server refuses. Anything else is a bug, and is thrown.
 * @template Result
 * @param {Promise<Result>} work
 * @returns {Promise<Result | undefined>}
 */
export async function attempt(work) {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    toast(error.message, "bad");
    return undefined;
  }
}
