/** Stretches of time, each a start and an end. */

/**
 * @param {number[][]} spans
 * @returns {[number, number][]} In order, with those that touch made one.
 */
export function union(spans) {
  /** @type {[number, number][]} */
  const merged = [];
  for (const [start, end] of [...spans].sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}
