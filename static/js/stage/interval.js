// Between a tournament's duels the stage is the bracket's, as large as it fits.

import { find } from "../dom.js";
import { isOver } from "../duel/duel.js";

/** @import { LiveShow } from "../live/show.js" */

const RESULT_SHOWN_MS = 5000; // the reveal takes 4.5 s
const LARGEST_EM = 2;

/** @param {LiveShow} show */
export function showBracketBetweenDuels(show) {
  let resultWasSeen = false;
  let timer = 0;

  function decide() {
    const { duel, bracket, playback } = show;
    const nothingToWatch = duel && (resultWasSeen || (duel.blind && duel.phase === "composing"));
    const interval = !duel || (duel.tournament === bracket?.id && nothingToWatch && !playback);
    document.documentElement.classList.toggle("interval", Boolean(interval));
  }

  show.on("duel", () => {
    clearTimeout(timer);
    resultWasSeen = false;
    decide();
    if (!show.duel || !isOver(show.duel)) return;
    timer = setTimeout(() => {
      resultWasSeen = true;
      decide();
    }, RESULT_SHOWN_MS);
  });
  show.on("playback", decide);
  show.on("tournament", () => {
    decide();
    fit();
  });
  new ResizeObserver(fit).observe(find("#bracket"));
}

function fit() {
  const host = find("#bracket");
  const [bracket, results] = [host.firstElementChild, host.querySelector(".scroll")];
  if (!(bracket instanceof HTMLElement) || !results || host.clientHeight === 0) return;
  bracket.style.fontSize = `${LARGEST_EM}em`;
  const scale = Math.min(1, host.clientHeight / bracket.scrollHeight, results.clientWidth / results.scrollWidth);
  bracket.style.fontSize = `${LARGEST_EM * scale * 0.98}em`;
}
