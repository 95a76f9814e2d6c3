/** Finding frames in a video's timeline. */

/** @import { Timeline } from "#api" */

/** Containers round their timestamps, so times this near count as the same. */
export const TOLERANCE = 0.002;
/** A shorter hole is played through. */
const LEAST_GAP_SECONDS = 1;

/**
 * The place of the last value that is no greater than `limit`, or 0 if there is none.
 * @param {number[]} rising
 * @param {number} limit
 */
function lastUpTo(rising, limit) {
  let [low, high] = [0, rising.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (rising[middle] <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * The frame that is on show at a time.
 * @param {Pick<Timeline, "times">} timeline
 * @param {number} time
 */
export function frameAt({ times }, time) {
  return lastUpTo(times, time + TOLERANCE);
}

/**
 * The nearest frame that is quick to decode, or the frame itself if none lies within the limits.
 * @param {Pick<Timeline, "key_frames">} timeline
 * @param {number} frame
 * @param {number} first
 * @param {number} last
 */
export function keyFrameNear({ key_frames: keys }, frame, first, last) {
  const place = lastUpTo(keys, frame);
  const near = keys.slice(place, place + 2).filter((key) => first <= key && key <= last);
  return near.sort((a, b) => Math.abs(a - frame) - Math.abs(b - frame))[0] ?? frame;
}

/**
 * The stretch without frames that a time lies in, if it lies in one.
 * @param {Pick<Timeline, "gaps">} timeline
 * @param {number} time
 */
export function gapAt({ gaps }, time) {
  return gaps.find(
    ([start, end]) =>
      end - start >= LEAST_GAP_SECONDS && start + TOLERANCE < time && time < end - TOLERANCE,
  );
}

/**
 * Where playing backwards goes next. A key frame near the time is much quicker to show.
 * @param {Pick<Timeline, "times" | "key_frames" | "gaps">} timeline
 * @param {number} shown The frame on show, which is given back if no earlier one is due.
 * @param {number} from
 * @param {number} step In seconds.
 */
export function stepBack(timeline, shown, from, step) {
  // The first frame after a gap is shown before the gap is entered.
  const gapEnds = timeline.gaps.map(([, end]) => end);
  const edge = gapEnds.filter((end) => end + TOLERANCE < timeline.times[shown]).at(-1) ?? 0;
  const time = Math.max(edge, from - step);
  const [first, due, last] = [Math.max(edge, time - step / 2), time, time + step / 2].map((at) =>
    frameAt(timeline, at),
  );
  if (due >= shown) return { time, frame: shown };
  return { time, frame: keyFrameNear(timeline, due, first, Math.min(last, shown - 1)) };
}
