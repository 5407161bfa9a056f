// Numbers, times and lists as the pages word them.

/** @param {number} value */
export const count = (value) => value.toLocaleString("en-US");

/** @param {number} share from 0 to 1 */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {number} value */
export const seconds = (value) => `${value.toFixed(1)} s`;

/**
 * @param {number} value
 * @param {string} noun
 */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} value */
export function bytes(value) {
  if (value < 1000) return `${value} B`;
  return value < 999_950 ? `${(value / 1e3).toFixed(1)} kB` : `${(value / 1e6).toFixed(1)} MB`;
}

/**
 * One call often costs a fraction of a cent, which must not read as free.
 * @param {number} value
 */
export function dollars(value) {
  const digits = value > 0 && value < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return value.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}

/** @param {number} epochS */
export const when = (epochS) =>
  new Date(epochS * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * @template Value
 * @param {Value | null} value
 * @param {(value: Value) => string} format
 */
export const known = (value, format) => (value === null ? null : format(value));

/** @param {string} text as typed in a box, one item a line */
export const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
