// Block and braille characters as geometry. From a font they leave seams between cells.

/** @typedef {[left: number, top: number, right: number, bottom: number]} Box in eighths of a cell */
/** @typedef {{ boxes: Box[], opacity: number }} Shape */

/** @type {Box[]} */
const QUADRANTS = [[0, 0, 4, 4], [4, 0, 8, 4], [0, 4, 4, 8], [4, 4, 8, 8]];
// The column and row of each bit of a braille pattern.
const DOTS = [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2], [0, 3], [1, 3]];

/** @type {Map<string, Shape>} */
export const SHAPES = new Map();

/**
 * @param {string} character
 * @param {Box[]} boxes
 */
const define = (character, boxes, opacity = 1) => SHAPES.set(character, { boxes, opacity });

/**
 * @param {Box[]} boxes
 * @param {number} bits
 */
const chosen = (boxes, bits) => boxes.filter((_, bit) => bits & (1 << bit));

[..." ▘▝▀▖▌▞▛▗▚▐▜▄▙▟"].forEach((character, bits) => define(character, chosen(QUADRANTS, bits)));
[..."▁▂▃▄▅▆▇█"].forEach((character, step) => define(character, [[0, 7 - step, 8, 8]]));
[..."▏▎▍▌▋▊▉"].forEach((character, step) => define(character, [[0, 0, step + 1, 8]]));
[..."░▒▓"].forEach((character, step) => define(character, [[0, 0, 8, 8]], (step + 1) / 4));
define("▀", [[0, 0, 8, 4]]);
define("▔", [[0, 0, 8, 1]]);
define("▕", [[7, 0, 8, 8]]);

/** @type {Box[]} */
const dots = DOTS.map(([column, row]) => [column * 4 + 0.6, row * 2 + 0.3, column * 4 + 3.2, row * 2 + 1.6]);
for (let bits = 0; bits < 256; bits++) define(String.fromCodePoint(0x2800 + bits), chosen(dots, bits));
