// The viewer's page.

import { Sources } from "./code/sources.js";
import { find, setText } from "./dom.js";
import { prefersStill } from "./duel/arena.js";
import { Ballot } from "./duel/ballot.js";
import { isOver, permalink } from "./duel/duel.js";
import { HistoryStrip } from "./duel/strip.js";
import { bindKeys } from "./keys.js";
import { showAddresses } from "./live/addresses.js";
import { LiveScreen } from "./live/screen.js";
import { LiveShow } from "./live/show.js";

const show = new LiveShow();
const screen = new LiveScreen(show);
const ballot = new Ballot();
const sources = new Sources();
const strip = new HistoryStrip();

show.on("duel", () => {
  const { duel } = show;
  ballot.show(duel);
  sources.show(duel);
  const replay = find("#replay", HTMLAnchorElement);
  replay.hidden = duel?.phase !== "done";
  if (duel) replay.href = permalink(duel);
  if (!duel || isOver(duel)) strip.refresh();
});

/** @param {boolean} paused */
function pause(paused) {
  screen.paused = paused;
  setText(find("#pause"), paused ? "Play" : "Pause");
  find("#still").hidden = !paused;
}

/** @param {boolean} voteOnly */
function setVoteOnly(voteOnly) {
  document.body.classList.toggle("vote-only", voteOnly);
  find("#vote-only").ariaPressed = String(voteOnly);
  history.replaceState(null, "", voteOnly ? "?vote" : location.pathname);
  show.connect(!voteOnly);
}

const togglePause = () => pause(!screen.paused);
const toggleVoteOnly = () => setVoteOnly(!document.body.classList.contains("vote-only"));
find("#pause").addEventListener("click", togglePause);
find("#vote-only").addEventListener("click", toggleVoteOnly);
bindKeys({ p: togglePause, v: toggleVoteOnly });

pause(prefersStill);
setVoteOnly(new URLSearchParams(location.search).has("vote"));
showAddresses();
