// The tournament in progress: one line beside its duel, and the whole bracket in `#bracket`.

import { fill, find } from "../dom.js";
import { bracketStrip, bracketView } from "../ranking/bracket.js";

/** @import { LiveShow } from "./show.js" */

/** @param {LiveShow} show */
export function followTournament(show) {
  const showStrip = () => {
    const { bracket, duel } = show;
    fill(find("#bracket-strip"), [bracket && bracket.id === duel?.tournament && bracketStrip(bracket)]);
  };
  show.on("duel", showStrip);
  show.on("tournament", () => {
    showStrip();
    fill(find("#bracket"), [show.bracket && bracketView(show.bracket)]);
  });
}
