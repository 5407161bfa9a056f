// Paints rows of cells on a 2D canvas.
//
// xterm.js's own renderers are not used. The WebGL one rasterises a glyph again for each new colour and the
// DOM one makes a span for each, which is slow for true-colour animation, and both need inline styles.

import { BOLD, COLS, ITALIC, ROWS, STRIKE, UNDERLINE, WIDE } from "./cells.js";
import { SHAPES } from "./shapes.js";

/** @import { Row } from "./cells.js" */

const ADVANCE_EM = 1200 / 2048; // Cascadia Code's
const BASELINE = 0.79; // of a cell's height
const FAMILIES = getComputedStyle(document.documentElement).getPropertyValue("--terminal-fonts");

/** @param {number} colour */
const css = (colour) => `#${((colour & 0xffffff) | 0x1000000).toString(16).slice(1)}`;

export class Painter {
  #context;
  #cellWidth = 0;
  #cellHeight = 0;
  /** @type {Row[]} */
  #painted = [];
  #colour = -1;
  #face = -1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} cellWidthPx
   */
  constructor(canvas, cellWidthPx) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    this.resize(cellWidthPx);
  }

  /** @param {number} cellWidthPx a whole number, so that cells meet on pixel edges */
  resize(cellWidthPx) {
    if (cellWidthPx === this.#cellWidth) return;
    this.#cellWidth = cellWidthPx;
    this.#cellHeight = cellWidthPx * 2;
    this.#context.canvas.width = COLS * this.#cellWidth;
    this.#context.canvas.height = ROWS * this.#cellHeight;
    this.forget();
  }

  /** Makes the next `paint` draw every row. */
  forget() {
    this.#painted = [];
  }

  /** @param {Row[]} rows */
  paint(rows) {
    rows.forEach((row, y) => {
      if (row !== this.#painted[y]) this.#paintRow(row, y);
    });
    this.#painted = rows;
  }

  /**
   * @param {Row} row
   * @param {number} y
   */
  #paintRow({ text, ink, paper }, y) {
    const [context, width, height] = [this.#context, this.#cellWidth, this.#cellHeight];
    context.save();
    context.translate(0, y * height);
    // A tall glyph must not leave ink on a neighbouring row, which may never be painted again.
    context.beginPath();
    context.rect(0, 0, COLS * width, height);
    context.clip();
    context.textAlign = "center";
    this.#colour = this.#face = -1;
    for (let start = 0, end = 1; end <= COLS; end++) {
      if (paper[end] === paper[start]) continue;
      this.#useColour(paper[start]);
      context.fillRect(start * width, 0, (end - start) * width, height);
      start = end;
    }
    for (let x = 0; x < COLS; x++) if (text[x]) this.#paintCell(text[x], ink[x], x * width);
    context.restore();
  }

  /**
   * @param {string} text
   * @param {number} ink
   * @param {number} left
   */
  #paintCell(text, ink, left) {
    const [context, height] = [this.#context, this.#cellHeight];
    const width = this.#cellWidth * (ink & WIDE ? 2 : 1);
    this.#useColour(ink & 0xffffff);
    const shape = SHAPES.get(text);
    if (shape) {
      context.globalAlpha = shape.opacity;
      for (const box of shape.boxes) {
        const [x, y] = [Math.round((box[0] * width) / 8), Math.round((box[1] * height) / 8)];
        const [right, bottom] = [Math.round((box[2] * width) / 8), Math.round((box[3] * height) / 8)];
        context.fillRect(left + x, y, right - x, bottom - y);
      }
      context.globalAlpha = 1;
    } else {
      this.#useFace(ink & (BOLD | ITALIC));
      context.fillText(text, left + width / 2, Math.round(height * BASELINE), width * 1.1);
    }
    const thickness = Math.ceil(height / 20);
    if (ink & UNDERLINE) context.fillRect(left, height - 2 * thickness, width, thickness);
    if (ink & STRIKE) context.fillRect(left, height / 2, width, thickness);
  }

  /** @param {number} colour */
  #useColour(colour) {
    if (colour !== this.#colour) this.#context.fillStyle = css((this.#colour = colour));
  }

  /** @param {number} face */
  #useFace(face) {
    if (face === this.#face) return;
    this.#face = face;
    const style = `${face & ITALIC ? "italic" : ""} ${face & BOLD ? "bold" : ""}`;
    this.#context.font = `${style} ${this.#cellWidth / ADVANCE_EM}px ${FAMILIES}`;
  }
}
