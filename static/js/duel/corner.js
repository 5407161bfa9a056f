// One corner: its name plate, its tube, and what is known of it.

import { offendingLines } from "../code/listing.js";
import { el, fill, find, setText, stamp } from "../dom.js";
import { bytes, plural } from "../format.js";
import { badge } from "../labels.js";
import { ShaderPane } from "../shader/pane.js";
import { TerminalPane } from "../terminal/pane.js";
import { Composer, isComposing } from "./composer.js";
import { hasFailed, isOver, isSecret, votesCast } from "./duel.js";
import { cornerFacts, factItems, measureFacts } from "./facts.js";
import { cornerMarks, statusWords } from "./wording.js";

/** @import { Composing, Corner, Duel, Side } from "../records.js" */
/** @import { Film } from "../terminal/film.js" */

export class CornerView {
  root = stamp("#corner");
  #side;
  /** @type {TerminalPane | ShaderPane | null} */
  #pane = null;
  #composer = new Composer(this.#part("composer"));
  #received = this.#part("received");

  /** @param {Side} side */
  constructor(side) {
    this.#side = side;
    this.root.dataset.side = side;
    this.root.ariaLabel = `Corner ${side.toUpperCase()}`;
    this.#part("letter").textContent = side.toUpperCase();
    // On a phone they would push the other corner out of sight.
    this.#part("measures").toggleAttribute("open", !matchMedia("(width < 50rem)").matches);
  }

  /** @param {Duel} duel */
  show(duel) {
    const corner = duel.corners[this.#side];
    this.root.classList.toggle("winner", duel.verdict?.winner === this.#side);
    this.#showPlate(duel, corner);
    this.#showPicture(duel);
    this.#showCard(duel, corner);
    setText(this.#part("banner-name"), corner.name);
    setText(this.#part("banner-result"), votesCast(duel) ? plural(duel.votes?.[this.#side] ?? 0, "vote") : "");
    fill(this.#part("facts"), factItems(cornerFacts(corner)));
    this.#part("measures").hidden = !corner.measures;
    fill(this.#part("measures dl"), factItems(corner.measures ? measureFacts(corner.measures) : []));
  }

  /**
   * @param {Duel} duel
   * @param {number} t
   * @param {Film} film
   * @param {Composing} [progress]
   */
  draw(duel, t, film, progress) {
    const corner = duel.corners[this.#side];
    const composing = isComposing(duel, corner, progress);
    this.#composer.root.toggleAttribute("hidden", !composing); // `hidden =` would restyle on every frame
    if (composing) this.#composer.draw(duel, corner, progress);
    if (this.#pane instanceof ShaderPane) this.#pane.draw(t);
    else this.#pane?.draw(film.screenAt(t));
    const counting = duel.phase === "running" && film.bytes > 0 && corner.bytes === null;
    setText(this.#received, counting ? `${bytes(film.bytes)} received` : "");
  }

  async snapshot() {
    return (await this.#pane?.snapshot()) ?? null;
  }

  /** Frees the pane, which may hold one of the browser's few GPU contexts. */
  clear() {
    this.#pane?.dispose();
    this.#pane = null;
  }

  /** @param {string} name */
  #part(name) {
    return find(`.${name}`, HTMLElement, this.root);
  }

  /**
   * @param {Duel} duel
   * @param {Corner} corner
   */
  #showPlate(duel, corner) {
    const name = this.#part("name");
    setText(name, isSecret(duel) ? "Name hidden" : corner.name);
    name.title = name.textContent ?? "";
    const status = corner.status ? statusWords(corner.status) : duel.phase === "running" && "live";
    const tone = corner.status === null ? "live" : hasFailed(corner) ? "bad" : "good";
    fill(this.#part("marks"), [
      ...cornerMarks(corner).map((mark) => badge(mark)),
      status && badge(status, `status ${tone}`),
    ]);
  }

  /** @param {Duel} duel */
  #showPicture(duel) {
    const Pane = duel.kind === "terminal" ? TerminalPane : ShaderPane;
    if (!(this.#pane instanceof Pane)) {
      this.clear();
      this.#pane = new Pane(this.#part("picture"));
    }
    if (this.#pane instanceof ShaderPane) this.#pane.show(duel, this.#side);
  }

  /**
   * Our own words go on a card while the tube has nothing of the corner's to show, and beneath it otherwise.
   * @param {Duel} duel
   * @param {Corner} corner
   */
  #showCard(duel, corner) {
    const drew = corner.recorded || corner.bytes !== null || (duel.phase === "running" && !hasFailed(corner));
    const hasPicture = duel.started_at !== null && drew && !(duel.expired && !corner.playable);
    const carded = !hasPicture && !(corner.log && hasFailed(corner) && !corner.recorded);
    this.#part("card").hidden = !carded;
    this.#part("card").classList.toggle("bad", hasFailed(corner));
    setText(this.#part("card-title"), cardTitle(duel, corner));

    const trouble = [
      corner.detail && el("p", {}, corner.detail),
      corner.code !== null && offendingLines(corner.code, duel.kind, corner.error_lines),
    ];
    const before = corner.repaired_from;
    const repair = before && el("p", { class: "warn" }, `Before its one repair: ${statusWords(before.status)}.`);
    fill(this.#part("card-body"), carded ? trouble : []);
    fill(this.#part("trouble"), [...(carded ? [] : trouble), repair]);
  }
}

/**
 * @param {Duel} duel
 * @param {Corner} corner
 */
function cardTitle(duel, corner) {
  if (duel.expired && corner.recorded) return "Recording expired";
  if (corner.status && hasFailed(corner)) return statusWords(corner.status);
  if (isOver(duel)) return "No recording";
  return duel.phase === "queued" ? "Queued" : "Ready";
}
