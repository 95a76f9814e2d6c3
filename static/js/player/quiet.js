/** What is worth watching of a video, in seconds from its first frame. */

/** @import { Activity } from "#api" */

/** To see someone come and go. */
const MARGIN_SECONDS = 1;

/**
 * Its activity and whatever was not looked at, in order, with margins, and joined where they meet.
 * @param {Pick<Activity, "stretches" | "unknown">} activity
 * @returns {number[][]}
 */
export function notQuiet({ stretches, unknown }) {
  const all = [...stretches.map(({ start, end }) => [start, end]), ...unknown];
  /** @type {number[][]} */
  const joined = [];
  for (const [start, end] of all.sort((a, b) => a[0] - b[0])) {
    const [from, to] = [Math.max(0, start - MARGIN_SECONDS), end + MARGIN_SECONDS];
    const last = joined.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else joined.push([from, to]);
  }
  return joined;
}
