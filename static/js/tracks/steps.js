/** Reading a finished track's steps. */

/** @import { Track } from "#api" */

/**
 * @param {Pick<Track, "steps">} track
 * @returns Rows of a frame, a time and a box. Only the confidence after those can be null.
 */
export function stepsOf({ steps }) {
  return /** @type {number[][]} */ (steps);
}

/** @param {Pick<Track, "steps">} track */
export function endFrames(track) {
  const steps = stepsOf(track);
  return { first: steps[0][0], last: steps[steps.length - 1][0] };
}

/**
 * @param {Pick<Track, "steps">} track
 * @param {?number} frame
 */
export function hasBoxOn({ steps }, frame) {
  return steps.some((step) => step[0] === frame);
}
