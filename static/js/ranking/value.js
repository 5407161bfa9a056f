// Rating against the cost of an answer. Costs are on a log axis, so free models have a lane of their own.

import { el, svg } from "../dom.js";
import { dollars } from "../format.js";
import { duelsOf } from "./links.js";
import { logScale, ratingScale } from "./scale.js";
import { cost, shortNames } from "./standings.js";

/** @import { Leaderboard, Standing } from "./records.js" */
/** @typedef {{ standing: Standing, usd: number, x: number, y: number }} Point */
/** @typedef {{ left: number, right: number, y: number }} Box */

const HEIGHT = 360;
const MARGIN = { left: 44, right: 24, top: 10, bottom: 42 };
const FREE_LANE = 76;
const CHAR = { width: 6.7, height: 13 };

/**
 * @param {Leaderboard} board
 * @param {number} width in pixels, so that the text is never scaled
 */
export function valuePlot({ kind, standings }, width) {
  const priced = standings.flatMap((standing) => (standing.cost_usd === null ? [] : { standing, usd: standing.cost_usd }));
  if (priced.length === 0) return el("p", { class: "empty" }, "No cost is known yet.");
  const paid = priced.map(({ usd }) => usd).filter((usd) => usd > 0);
  const anyFree = paid.length < priced.length;
  const [ratings, costs] = [ratingScale(standings), logScale(paid.length ? paid : [0.001])];
  const [left, right, bottom] = [MARGIN.left + (anyFree ? FREE_LANE : 12), width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (/** @type {number} */ usd) => (usd ? left + costs.at(usd) * (right - left) : MARGIN.left + 16);
  const y = (/** @type {number} */ rating) => bottom - ratings.at(rating) * (bottom - MARGIN.top);

  const points = priced.map(({ standing, usd }) => ({ standing, usd, x: x(usd), y: y(standing.rating) }));
  const titles = shortNames(standings);
  const best = frontier(points);
  const every = Math.ceil((costs.ticks.length * 56) / (right - left));
  const costTicks = [...(anyFree ? [0] : []), ...costs.ticks.filter((_, index) => index % every === 0)];
  const taken = points.map((point) => ({ left: point.x - 5, right: point.x + 5, y: point.y }));

  return svg(
    "svg",
    { class: "value", width, height: HEIGHT, role: "group", "aria-label": "Rating against cost" },
    ...ratings.ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { class: "tick", x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, tick),
    ]),
    ...costTicks.flatMap((tick) => [
      svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: MARGIN.top, y2: bottom }),
      svg("text", { class: "tick", x: x(tick), y: bottom + 16, "text-anchor": "middle" }, tick ? dollars(tick) : "free"),
    ]),
    svg("text", { class: "tick", x: right, y: HEIGHT - 4, "text-anchor": "end" }, "mean cost of an answer"),
    ...points.map(({ standing: { low, high }, x }) => svg("line", { class: "whisker", x1: x, x2: x, y1: y(low), y2: y(high) })),
    svg("polyline", { class: "frontier", points: best.map((point) => `${point.x},${point.y}`).join(" ") }),
    ...points.map((point) => {
      const { name, rating } = point.standing;
      const place = standings.indexOf(point.standing);
      return svg(
        "a",
        { href: duelsOf(kind, name), class: best.includes(point) && "best" },
        svg("title", {}, `${name}: ${Math.round(rating)}, ${cost(point.standing)}`),
        svg("circle", { cx: point.x, cy: point.y, r: 5 }),
        label(point, [titles[place], `#${place + 1}`], taken, width),
      );
    }),
  );
}

/**
 * The points that nothing as cheap outrates, cheapest first.
 * @param {Point[]} points best first
 */
function frontier(points) {
  /** @type {Point[]} */
  const best = [];
  for (const point of points) {
    if (best.length === 0 || point.usd < best[0].usd) best.unshift(point);
  }
  return best;
}

/**
 * The first text that fits beside the point without covering anything, which it then claims.
 * @param {Point} point
 * @param {string[]} texts
 * @param {Box[]} taken
 * @param {number} width
 */
function label({ x, y }, texts, taken, width) {
  for (const text of texts) {
    const length = text.length * CHAR.width;
    for (const left of [x + 9, x - 9 - length]) {
      const box = { left, right: left + length, y };
      const covers = (/** @type {Box} */ other) =>
        box.left < other.right && other.left < box.right && Math.abs(y - other.y) < CHAR.height;
      if (left < MARGIN.left || box.right > width || taken.some(covers)) continue;
      taken.push(box);
      return svg("text", { x: left, y: y + 4 }, text);
    }
  }
  return null;
}
