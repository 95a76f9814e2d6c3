/** Which day each part of the timeline is, so that no footage lies under another day's name. */

import { dayName, wallClock } from "../shared/format.js";

const SECOND = 1000;

/**
 * @param {number} from
 * @param {number} until
 * @param {string} zone
 * @returns {number} When the date next changes, or `until`. Days differ in length, so look for it.
 */
function nextMidnight(from, until, zone) {
  const { date } = wallClock(from, zone);
  let [low, high] = [from, until];
  while (high - low > SECOND) {
    const middle = low + Math.ceil((high - low) / 2 / SECOND) * SECOND;
    if (wallClock(middle, zone).date === date) low = middle;
    else high = middle;
  }
  return high;
}

/**
 * Cut the axis at midnights. Days too narrow to be named alone share a label, such as "9–11 Mar".
 * @param {import("./axis.js").Axis} axis
 * @param {number} room The least width of a label.
 * @param {string} zone
 * @returns {{left: number, right: number, text: string}[]}
 */
export function dayLabels(axis, room, zone) {
  const { stretches } = axis;
  const end = stretches.at(-1)?.end ?? 0;
  /** @type {import("./axis.js").Span[]} */
  const groups = [];
  for (let from = stretches[0]?.start ?? end; from < end; ) {
    const left = axis.placeOf(from);
    let to = nextMidnight(from, end, zone);
    if (axis.placeOf(to) - left < room) {
      // The name of several days needs twice the room.
      to = nextMidnight(Math.floor(axis.timeAt(left + 2 * room) / SECOND) * SECOND, end, zone);
    }
    if (axis.placeOf(end) - axis.placeOf(to) < room) to = end;
    // A midnight may lie in a fold, which is no part of either label.
    groups.push([from, Math.min(to, stretches.findLast(({ start }) => start < to)?.end ?? to)]);
    from = Math.max(to, stretches.find((stretch) => stretch.end > to)?.start ?? end);
  }
  return groups.map(([from, to]) => {
    const [left, right] = axis.placesOf([from, to]);
    return { left, right, text: dayName(from, to - 1, zone, right - left > 4 * room) };
  });
}
