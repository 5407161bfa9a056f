// Copies a terminal's screen into compact rows, with every colour resolved.

import { PAPER } from "./palette.js";

/** @import { IBufferCell, Terminal } from "@xterm/headless" */
/** @import { Palette } from "./palette.js" */

export const COLS = 100;
export const ROWS = 30;
export const LONGEST_CLUSTER = 16; // a script can pile any number of combining marks on one cell

// Styles ride in the top byte of a cell's ink.
export const BOLD = 1 << 24;
export const ITALIC = 1 << 25;
export const UNDERLINE = 1 << 26;
export const STRIKE = 1 << 27;
export const WIDE = 1 << 28;

/**
 * @typedef {object} Row
 * @property {string[]} text each cell's characters; empty where there is nothing to draw
 * @property {Uint32Array} ink
 * @property {Uint32Array} paper
 */

/** @returns {Row} */
const blankRow = () => ({
  text: Array(COLS).fill(""),
  ink: new Uint32Array(COLS),
  paper: new Uint32Array(COLS).fill(PAPER),
});

/** @type {Row[]} */
export const BLANK_SCREEN = Array(ROWS).fill(blankRow());

/**
 * A row that has not changed is the same object as before, which saves keeping it and painting it again.
 * @param {Terminal} terminal
 * @param {Palette} palette
 * @param {Row[]} before
 */
export function readScreen(terminal, palette, before) {
  const buffer = terminal.buffer.active;
  const cell = buffer.getNullCell();
  return before.map((old, y) => {
    const line = buffer.getLine(buffer.baseY + y);
    const row = blankRow();
    let changed = false;
    for (let x = 0; x < COLS && line?.getCell(x, cell); x++) {
      readCell(cell, palette, row, x);
      changed ||= row.text[x] !== old.text[x] || row.ink[x] !== old.ink[x] || row.paper[x] !== old.paper[x];
    }
    return changed ? row : old;
  });
}

/**
 * @param {IBufferCell} cell
 * @param {Palette} palette
 * @param {Row} row
 * @param {number} x
 */
function readCell(cell, palette, row, x) {
  const [fg, bg] = [palette.foreground(cell), palette.background(cell)];
  let [ink, paper] = cell.isInverse() ? [bg, fg] : [fg, bg];
  if (cell.isDim()) ink = ((ink & 0xfefefe) >> 1) + ((paper & 0xfefefe) >> 1);
  row.paper[x] = paper;
  const lines = (cell.isUnderline() ? UNDERLINE : 0) | (cell.isStrikethrough() ? STRIKE : 0);
  const text = cell.getChars();
  if (cell.isInvisible() || text === "" || (text === " " && !lines)) return;
  const face = (cell.isBold() ? BOLD : 0) | (cell.isItalic() ? ITALIC : 0);
  row.text[x] = text.slice(0, LONGEST_CLUSTER);
  row.ink[x] = ink | face | lines | (cell.getWidth() === 2 ? WIDE : 0);
}
