// What the presenter needs at a glance: the crowd, the spend, troubles with their cure, and the queue.

import { api } from "../api.js";
import { el, fill, find, setText } from "../dom.js";
import { artifact, isSecret, SIDES } from "../duel/duel.js";
import { duelMarks } from "../duel/wording.js";
import { count, dollars, plural } from "../format.js";
import { badge } from "../labels.js";

/** @import { Desk, Duel, Kind } from "../records.js" */
/** @import { DeskLink } from "./desk.js" */

const NEARLY_SPENT = 0.8;

/** What each list was last built from. Rebuilding one for nothing would take the focus out of it. */
const built = new Map();

/**
 * @param {string} selector
 * @param {unknown} source
 * @param {() => Node[]} build
 */
function refill(selector, source, build) {
  const key = JSON.stringify(source);
  if (built.get(selector) !== key) fill(find(selector), build());
  built.set(selector, key);
}

/**
 * @param {DeskLink} desk
 * @param {Kind} kind of the duel being set up
 */
export function showStatus(desk, kind) {
  const { viewers, spend, current, queue, ballots } = desk.state;
  setText(find("#web-viewers"), count(viewers.web));
  setText(find("#ssh-viewers"), count(viewers.ssh));
  setText(find("#ballots"), ballots == null ? "" : `${plural(ballots, "vote")} in`);
  showSpend(spend);

  const troubles = troublesOf(desk.state, kind);
  refill("#notices", troubles, () => troubles.map(({ tone, message }) => el("p", { class: `notice ${tone}` }, message)));

  const secret = current && isSecret(current) ? current : null;
  const who = find("#who", HTMLDetailsElement);
  Object.assign(who, { hidden: !secret, open: who.open && secret !== null });
  setText(find("#who-names"), secret ? SIDES.map((side) => `${side.toUpperCase()} is ${secret.corners[side].name}`).join("; ") : "");

  find("#queue").hidden = queue.length === 0;
  refill("#queued", queue.map(({ id }) => id), () => queue.map((duel) => queued(duel, desk)));
}

/** @param {Desk["spend"]} spend */
function showSpend(spend) {
  setText(find("#spend"), spend ? `${dollars(spend.spent_usd)} of ${dollars(spend.cap_usd)}` : "unknown");
  const share = spend ? (spend.cap_usd > 0 ? spend.spent_usd / spend.cap_usd : 1) : 0;
  find("#spend-meter", HTMLProgressElement).value = share;
  find("#spend").classList.toggle("warn", share >= NEARLY_SPENT);
}

/**
 * @param {Desk} state
 * @param {Kind} kind
 */
function troublesOf({ notices, current }, kind) {
  const relevant = notices.filter(({ code }) => !code.startsWith("referee") || kind !== "terminal");
  const cures = SIDES.flatMap((side) => {
    const corner = current?.corners[side];
    return corner?.cure ? [{ tone: "bad", message: `${corner.name}: ${corner.cure}` }] : [];
  });
  return [...cures, ...relevant.map(({ message }) => ({ tone: "warn", message }))];
}

/**
 * @param {Duel} duel
 * @param {DeskLink} desk
 */
function queued(duel, desk) {
  // In alphabetical order, so that a glance at this screen does not give away a blind duel's sides.
  const names = SIDES.map((side) => duel.corners[side].name).sort().join(" vs ");
  const onclick = () => desk.act(api.post(artifact(duel, "cancel")));
  return el(
    "li",
    {},
    el("span", { class: "clip", title: duel.prompt }, names),
    ...duelMarks(duel).map((mark) => badge(mark)),
    el("button", { class: "small", onclick, "aria-label": `Remove ${names} from the queue` }, "Remove"),
  );
}
