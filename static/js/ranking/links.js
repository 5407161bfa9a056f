// Where a figure leads: to the duels that it was made from.

/** @import { Kind } from "../records.js" */

/**
 * @param {Kind} kind
 * @param {string} [model]
 * @param {string} [against]
 */
export function duelsOf(kind, model, against) {
  return `duels?${new URLSearchParams({ kind, ...(model && { model }), ...(against && { against }) })}`;
}
