// A 100×30 screen that fills its host. It is scaled and never reflowed, with as many pixels as the display has.

import { el } from "../dom.js";
import { COLS } from "./cells.js";
import { Painter } from "./painter.js";

/** @import { Row } from "./cells.js" */

const CELL_WIDTH_PX = { least: 6, most: 20, saved: 12 };

export class TerminalPane {
  #canvas = el("canvas", { class: "terminal", role: "img", "aria-label": "What the script draws" });
  #painter = new Painter(this.#canvas, CELL_WIDTH_PX.least);
  /** @type {Row[]} */
  #rows = [];
  #visible = false;
  #resizes = new ResizeObserver(([entry]) => this.#fit(entry.contentRect.width));
  #repaint = () => this.#painter.forget();

  /** @param {HTMLElement} host */
  constructor(host) {
    host.append(this.#canvas);
    this.#resizes.observe(host);
    // A font is fetched when one of its characters is first drawn, and a canvas does not redraw by itself.
    document.fonts.addEventListener("loadingdone", this.#repaint);
  }

  /** @param {Row[]} rows */
  draw(rows) {
    this.#rows = rows;
    if (this.#visible) this.#painter.paint(rows);
  }

  /** What is on screen, at a size that does not depend on the window's. */
  snapshot() {
    const canvas = el("canvas");
    new Painter(canvas, CELL_WIDTH_PX.saved).paint(this.#rows);
    return createImageBitmap(canvas);
  }

  dispose() {
    this.#resizes.disconnect();
    document.fonts.removeEventListener("loadingdone", this.#repaint);
    this.#canvas.remove();
  }

  /** @param {number} widthPx */
  #fit(widthPx) {
    const wanted = Math.ceil((widthPx * devicePixelRatio) / COLS);
    this.#painter.resize(Math.min(CELL_WIDTH_PX.most, Math.max(CELL_WIDTH_PX.least, wanted)));
    this.#visible = widthPx > 0;
    this.draw(this.#rows);
  }
}
