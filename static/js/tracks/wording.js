/** What the pages say about a track. */

import { clockTime, duration, joined, position, score, span } from "../shared/format.js";
import { isFollowed } from "../shared/status.js";

/** @import { Track, TrackSummary } from "#api" */

/** Below this, the track as a whole is shown as doubtful. */
const CONFIDENT = 0.7;

/**
 * @param {TrackSummary} track
 * @returns {[string, string]} Its confidence, or why it has none yet, and the tone.
 */
export function stateOf(track) {
  const { status, cancelled } = track;
  if (cancelled) return ["Cancelled", "warning"];
  if (status === "failed") return ["Failed", "error"];
  if (!isFollowed(track)) return [status === "queued" ? "Queued" : "Following…", "busy"];
  const { confidence } = track;
  return [`Confidence ${score(confidence)}`, confidence < CONFIDENT ? "warning" : "good"];
}

/** @param {TrackSummary} track When it begins, or until that is known where it was started. */
export function whenOf(track) {
  const recorded = track.recorded_start ?? track.recorded;
  return recorded ? clockTime(recorded, 0, track.time_zone) : "Undated";
}

/** @param {TrackSummary} track Its place in its video. */
export function extentOf(track) {
  if (!isFollowed(track)) return `From ${position(track.time, 1)}`;
  return joined(span([track.start, track.end]), duration(track.end - track.start));
}

/**
 * @param {Pick<Track, "unsure">} track
 * @param {number} time
 */
export function isUnsure({ unsure }, time) {
  return unsure.some(([start, end]) => start <= time && time <= end);
}
