// Single-key shortcuts that keep out of the way of typing, of focused controls and of the browser's own.

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=range])";
/** @type {Record<string, string>} */
const CLAIMED_BY = {
  " ": "button, summary, input:not([type=range]), .listing",
  ArrowLeft: "input, .listing",
  ArrowRight: "input, .listing",
  Home: "input, .listing",
};

/** @param {Record<string, () => unknown>} actions by `KeyboardEvent.key`, with letters in lower case */
export function bindKeys(actions) {
  addEventListener("keydown", (event) => {
    const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
    if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(`dialog, ${TYPING}, ${CLAIMED_BY[key] ?? TYPING}`)) return;
    event.preventDefault();
    if (!event.repeat || ",.".includes(key) || key.startsWith("Arrow")) actions[key]();
  });
}

// The pointer leaves the focus on a control, where Space would work it again instead of being a shortcut.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true));
addEventListener("keydown", () => (pointing = false));
addEventListener("click", ({ target }) => letGoOf(target, "button, summary, .check"));
addEventListener("change", ({ target }) => letGoOf(target, "select"));

/**
 * @param {EventTarget | null} target
 * @param {string} controls
 */
function letGoOf(target, controls) {
  const control = pointing && target instanceof Element && target.closest(controls);
  if (!control) return;
  setTimeout(() => {
    const focused = document.activeElement;
    if (focused instanceof HTMLElement && control.contains(focused)) focused.blur();
  });
}
