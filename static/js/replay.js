// A duel's permalink. `?t=SECONDS` opens it paused at that moment.

import { api, ApiError } from "./api.js";
import { Sources } from "./code/sources.js";
import { fill, find } from "./dom.js";
import { Arena, everyFrame, prefersStill } from "./duel/arena.js";
import { isOver, isSecret, lengthS, stillS } from "./duel/duel.js";
import { when } from "./format.js";
import { bindKeys } from "./keys.js";
import { LocalDeck } from "./replay/deck.js";
import { downloadRows } from "./replay/downloads.js";
import { Transport } from "./replay/transport.js";
import { toast } from "./toast.js";

/** @import { Duel } from "./records.js" */

try {
  await replay(await api.get(`api/duels/${location.pathname.split("/").at(-1)}`));
} catch (error) {
  if (!(error instanceof ApiError)) throw error;
  find("#missing").hidden = false;
  find("#missing-reason").textContent = error.message;
}

/** @param {Duel} duel */
async function replay(duel) {
  const arena = new Arena();
  const deck = new LocalDeck(duel);
  const transport = new Transport(deck);
  const freeze = () => {
    deck.move({ ...deck.position(), playing: false });
    return deck.position().t;
  };

  describe(duel);
  arena.show(duel);
  find("#sources", HTMLDetailsElement).open = true;
  new Sources().show(duel);
  fill(find("#downloads"), downloadRows(duel, arena, freeze));
  find("#moment").addEventListener("click", () => shareMoment(freeze()));
  const loop = find("#loop", HTMLInputElement);
  loop.addEventListener("change", () => deck.setLooping(loop.checked));
  bindKeys({ " ": () => transport.toggle(), l: () => loop.click() });

  const linkedS = Number.parseFloat(new URLSearchParams(location.search).get("t") ?? "");
  const pausedAtS = linkedS >= 0 ? Math.min(linkedS, lengthS(duel)) : prefersStill ? stillS(duel) : null;
  deck.move({ playing: false, t: pausedAtS ?? 0, speed: 1 });
  const opening = deck.position();
  everyFrame(() => {
    arena.draw(deck.position().t, deck.reels);
    transport.draw();
  });

  await deck.reels.complete(duel);
  find("#corners").ariaBusy = "false";
  const untouched = deck.position() === opening;
  if (pausedAtS === null && untouched) deck.move({ ...opening, playing: true });
}

/** @param {Duel} duel */
function describe(duel) {
  const { a, b } = duel.corners;
  document.title = `${isSecret(duel) ? "A blind duel" : `${a.name} vs ${b.name}`} · glyphlive`;
  find("#corners").ariaBusy = "true";
  find("#unfinished").hidden = isOver(duel);
  find("#about").hidden = false;
  const renderer = a.renderer ?? b.renderer;
  find("#held-at").textContent = `Held ${when(duel.created_at)}.${renderer ? ` Refereed on ${renderer}.` : ""}`;
}

/** @param {number} t */
async function shareMoment(t) {
  // Rounded up, or the link would open on the frame before this one.
  history.replaceState(null, "", `${location.pathname}?t=${Math.ceil(t * 1e6 - 1e-3) / 1e6}`);
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Copied a link to this moment.");
  } catch {
    toast("The address bar now holds a link to this moment."); // plain HTTP has no clipboard
  }
}
