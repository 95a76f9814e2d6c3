/** What the pages say about a track. */

import { clockTime, duration, joined, position, score, span } from "../shared/format.js";
import { isFollowed } from "../shared/status.js";

/** @import { Addition, Candidate, Track, TrackSummary } from "#api" */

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
  const { confidence, unsure_seconds: unsure } = track;
  // It may have changed people there, however sure the rest is.
  if (unsure) return [`Unsure for ${duration(unsure)}`, "warning"];
  // The tracker's figure says nothing of whether a member joined the right person.
  if (track.addition_count) return ["Added to by hand", ""];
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

/**
 * @param {Pick<Track, "additions">} track
 * @param {number} frame
 */
export function additionAt({ additions }, frame) {
  return additions.findLast(
    (each) => !each.is_cut_off && each.first_frame <= frame && frame <= each.last_frame,
  );
}

/** @param {Addition} addition */
export function creditOf({ kind, author }) {
  return `${kind === "box" ? "Drawn" : "Joined"} by ${author || "a former member"}`;
}

/**
 * @param {Candidate} candidate
 * @param {Pick<Track, "start" | "end">} track
 */
export function gapOf({ side, start, end }, track) {
  const gap = side === "after" ? start - (track.end ?? 0) : (track.start ?? 0) - end;
  return gap > 0
    ? `${duration(gap)} ${side === "after" ? "later" : "earlier"}`
    : `Straight ${side}`;
}
