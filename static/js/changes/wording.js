/** What the page says of changes, and of the footage that it examined. */

import { clockTime, count, duration, joined, position, wallClock } from "../shared/format.js";

/** @import { Glimpse, PlaceChange, Unexamined } from "#api" */
/** @import { Findings } from "./page.js" */

export const TITLES = {
  appeared: "Something probably appeared",
  went: "Something probably went",
  changed: "Something changed",
  view: "The whole view changed",
};

/** @param {PlaceChange} change */
export function whenChanged({ before, after }) {
  let [from, to] = [position(before.time), position(after.time)];
  if (before.recorded && after.recorded) {
    const [first, last] = [wallClock(before.recorded), wallClock(after.recorded)];
    from = clockTime(before.recorded);
    to = first.date === last.date ? last.time : clockTime(after.recorded);
  }
  return joined(`between ${from} and ${to}`, before.video !== after.video && "across files");
}

/**
 * @param {string} side
 * @param {Glimpse} glimpse
 */
export function caption(side, { time, source }) {
  return joined(side, position(time), source);
}

/** @param {PlaceChange} change */
export function company({ near, near_count: number, near_known: isKnown }) {
  const unlisted = number - near.length;
  return [
    unlisted && `${unlisted} more came near.`,
    !isKnown && "People and vehicles are not indexed for all of this time. Play it to see them.",
    isKnown && !number && "Nobody was tracked near the place. Play it to be sure.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Findings} found */
export function summary({ changes, viewChanges, gaps, examined, next }) {
  if (!examined && !changes.length) return next ? "Looking…" : "No footage could be examined.";
  const isPart = next || gaps.length || viewChanges.length;
  const number = changes.length ? count(changes.length, "change") : "No change found";
  const extent = isPart ? `the ${duration(examined)} examined` : duration(examined);
  return `${number} in ${extent}${next ? " so far" : ""}.`;
}

/** @param {Findings} found */
export function limits({ examined, unrecorded, smallest }) {
  if (!examined) return "";
  return [
    unrecorded >= 1 && `Nothing was recorded for another ${duration(unrecorded)}.`,
    `Things under about ${smallest} pixels, as bright as their background, or seen too briefly`,
    "before or after a change, can be missed.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Unexamined[]} gaps */
export function gapsSummary(gaps) {
  const seconds = gaps.reduce((sum, { span }) => sum + (span ? span[1] - span[0] : 0), 0);
  const least = gaps.every(({ span }) => span) ? "" : "at least ";
  const sources = count(new Set(gaps.map(({ video }) => video)).size, "source");
  const amount = seconds ? ` (${least}${duration(seconds)})` : "";
  return `Not examined in full: ${sources}${amount}. No change is ruled out there.`;
}

/** @param {Unexamined} gap */
export function whereUnexamined({ source, span, recorded }) {
  const stretch = span?.map((time) => position(time)).join(" to ");
  return joined(source, stretch, recorded && clockTime(recorded));
}
