// What can be taken away from a duel: each cast, script and GIF, and the frame on screen.

import { request } from "../api.js";
import { el } from "../dom.js";
import { artifact, isSecret, SIDES } from "../duel/duel.js";
import { attempt } from "../toast.js";

/** @import { Arena } from "../duel/arena.js" */
/** @import { Duel, Side } from "../records.js" */

const FRAME = { width: 1200, height: 720, gap: 16 };

/**
 * @param {Duel} duel
 * @param {Arena} arena
 * @param {() => number} freeze pauses the replay, and says where
 */
export function downloadRows(duel, arena, freeze) {
  /** @param {Side[]} sides */
  const frameButton = (sides) => {
    const onclick = () => saveFrame(arena, sides, `glyph-${sides.join("").toUpperCase()}-${duel.id}-${freeze().toFixed(3)}s.png`);
    return el("button", { class: "small", onclick }, "This frame (PNG)");
  };
  const recorded = duel.expired ? [] : SIDES.filter((side) => duel.corners[side].recorded);
  const rows = SIDES.map((side) => {
    const drew = recorded.includes(side);
    const hasCode = !isSecret(duel) && duel.corners[side].code !== null;
    return row(side.toUpperCase(), side, [
      drew && frameButton([side]),
      drew && gifButton(artifact(duel, `${side}.gif`)),
      drew && duel.kind === "terminal" && link(artifact(duel, `${side}.cast`), "Cast"),
      hasCode && link(artifact(duel, `${side}.code`), duel.kind === "terminal" ? "Script" : "Shader"),
    ]);
  });
  return [...rows, recorded.length > 0 && row("Both", null, [frameButton(SIDES), gifButton(artifact(duel, "duel.gif"))])];
}

/**
 * @param {string} title
 * @param {Side | null} side
 * @param {(HTMLElement | false)[]} offers
 */
const row = (title, side, offers) =>
  offers.some(Boolean) &&
  el("div", { class: "row", role: "group", "aria-label": `Download ${title}`, "data-side": side }, el("b", {}, title), ...offers);

/**
 * @param {string} href
 * @param {string} label
 */
const link = (href, label) => el("a", { class: "button small", href, download: true }, label);

/**
 * A GIF is rendered when it is first asked for, so its button shows that the server is at work.
 * @param {string} path
 */
function gifButton(path) {
  const button = el("button", { class: "small", onclick: () => attempt(fetchGif()) }, "GIF");
  async function fetchGif() {
    Object.assign(button, { disabled: true, textContent: "Rendering…" });
    try {
      const response = await request(path);
      const filename = /filename="(.+)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
      save(await response.blob(), filename ?? "glyph.gif");
    } finally {
      Object.assign(button, { disabled: false, textContent: "GIF" });
    }
  }
  return button;
}

/**
 * @param {Arena} arena
 * @param {Side[]} sides
 * @param {string} filename
 */
async function saveFrame(arena, sides, filename) {
  await new Promise(requestAnimationFrame); // the frozen moment has yet to be drawn
  const pictures = await Promise.all(sides.map((side) => arena.corners[side].snapshot()));
  const { width, height, gap } = FRAME;
  const canvas = new OffscreenCanvas(sides.length * (width + gap) - gap, height);
  const context = canvas.getContext("2d", { alpha: false });
  pictures.forEach((picture, at) => picture && context?.drawImage(picture, at * (width + gap), 0, width, height));
  save(await canvas.convertToBlob(), filename);
}

/**
 * @param {Blob} blob
 * @param {string} filename
 */
function save(blob, filename) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
