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
