/** What is worth watching of a video, in seconds from its first frame. */

import { union } from "../shared/spans.js";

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
  return union(
    all.map(([start, end]) => [Math.max(0, start - MARGIN_SECONDS), end + MARGIN_SECONDS]),
  );
}
