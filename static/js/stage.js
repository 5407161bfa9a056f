// The projector's page. Its modes live in the query, so that OBS can be given one: `stage?record&transparent`.

import { Sources } from "./code/sources.js";
import { find } from "./dom.js";
import { prefersStill } from "./duel/arena.js";
import { bindKeys } from "./keys.js";
import { showAddresses } from "./live/addresses.js";
import { LiveScreen } from "./live/screen.js";
import { LiveShow } from "./live/show.js";
import { showBracketBetweenDuels } from "./stage/interval.js";

const TOOLS_SHOWN_MS = 2500;

const show = new LiveShow({ everyFrame: true });
const screen = new LiveScreen(show);
const sources = new Sources();
const query = new URLSearchParams(location.search);

/**
 * @param {string} key
 * @param {string} name of the mode, its button and its query parameter
 * @param {(on: boolean) => void} apply
 */
function mode(key, name, apply = (on) => document.documentElement.classList.toggle(name, on)) {
  const button = find(`#mode-${name}`);
  /** @param {boolean} on */
  const set = (on) => {
    button.ariaPressed = String(on);
    apply(on);
  };
  const toggle = () => {
    if (query.has(name)) query.delete(name);
    else query.set(name, "1");
    history.replaceState(null, "", `stage${query.size ? "?" : ""}${query}`);
    set(query.has(name));
  };
  button.addEventListener("click", toggle);
  bindKeys({ [key]: toggle });
  set(query.has(name));
}

const toggleFullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

let hideTools = 0;
addEventListener("pointermove", () => {
  document.body.classList.add("pointing");
  clearTimeout(hideTools);
  hideTools = setTimeout(() => document.body.classList.remove("pointing"), TOOLS_SHOWN_MS);
});

if (prefersStill) query.set("still", "1");
mode("j", "join");
mode("b", "bracket", (on) => document.documentElement.classList.toggle("bracket-wanted", on));
mode("c", "code", (on) => {
  document.documentElement.classList.toggle("code", on);
  find("#sources", HTMLDetailsElement).open = on;
});
mode("r", "record");
mode("t", "transparent");
mode("p", "still", (on) => (screen.paused = on));
find("#full-screen").addEventListener("click", toggleFullScreen);
bindKeys({ f: toggleFullScreen });

// A projector must not fall asleep. Browsers drop the lock with a hidden tab, and offer none on plain HTTP.
const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();

show.on("duel", () => sources.show(show.duel));
showBracketBetweenDuels(show);
show.connect();
showAddresses();
