/** What the pages say about a track. */

import { clockTime, duration, joined, position, span } from "../shared/format.js";

/** @typedef {import("../shared/types.js").Track} Track */

/** Below this, the track as a whole is shown as doubtful. */
const CONFIDENT = 0.7;

/** @type {Record<import("../shared/types.js").Ending, {before: string, after: string}>} */
export const ENDINGS = {
  edge: { before: "Came into the picture", after: "Left the picture" },
  video: { before: "The video starts", after: "The video ends" },
  lost: { before: "Lost before this, inside the picture", after: "Lost inside the picture" },
  camera: { before: "The camera moves before this", after: "The camera moves" },
  limit: {
    before: "Followed back as far as one track goes",
    after: "Followed as far as one track goes",
  },
  cut: { before: "Cut here", after: "Cut here" },
};

/**
 * @param {Track} track
 * @returns {[string, string]} Its confidence, or why it has none yet, and the tone.
 */
export function stateOf({ status, cancelled, confidence }) {
  if (cancelled) return ["Cancelled", "warning"];
  if (status === "failed") return ["Failed", "error"];
  if (status !== "done") return [status === "queued" ? "Queued" : "Following…", "busy"];
  return [`Confidence ${confidence.toFixed(2)}`, confidence < CONFIDENT ? "warning" : "good"];
}

/** @param {Track} track When it begins, or until that is known where it was started. */
export function whenOf(track) {
  const recorded = track.recorded_start ?? track.recorded;
  return recorded ? clockTime(recorded, 0, track.time_zone) : "Undated";
}

/** @param {Track} track Its place in its video. */
export function extentOf({ status, time, start, end }) {
  if (status !== "done") return `From ${position(time, 1)}`;
  return joined(span([start, end]), duration(end - start));
}
