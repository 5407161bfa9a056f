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

// A click leaves the focus on its button, where Space would press it again instead of being a shortcut.
addEventListener("click", ({ target, detail }) => {
  const control = detail > 0 && target instanceof Element && target.closest("button, summary, .check");
  if (control) setTimeout(() => control.contains(document.activeElement) && blurFocused());
});

function blurFocused() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}
