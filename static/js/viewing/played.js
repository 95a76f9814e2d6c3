/** Stretches that were played, as rows of a start, an end and a speed. */

import { union } from "../shared/spans.js";

/**
 * @param {number[][]} stretches
 * @returns {number[][]} With those of one speed that touch made one.
 */
export function joinPlayed(stretches) {
  return [...new Set(stretches.map(([, , speed]) => speed))].flatMap((speed) => {
    const own = stretches.filter((each) => each[2] === speed);
    return union(own).map((span) => [...span, speed]);
  });
}
