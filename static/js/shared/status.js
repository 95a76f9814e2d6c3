/** How far the server has got with a piece of work, and so which of its fields are filled. */

/** @import { TrackSummary, Video } from "#api" */

/** @typedef {Video & Record<"duration" | "frame_count" | "width" | "height", number>} Surveyed */
/** @typedef {Record<"start" | "end" | "confidence", number>} Followed */

/** @param {{status: string}} work A video's indexing, a search or a track. */
export function isRunning({ status }) {
  return ["queued", "indexing", "running"].includes(status);
}

/**
 * @param {Video} video
 * @returns {video is Surveyed}
 */
export function isSurveyed(video) {
  return Boolean(video.frame_count);
}

/**
 * @template {TrackSummary} T
 * @param {T} track
 * @returns {track is T & Followed}
 */
export function isFollowed(track) {
  return track.status === "done";
}
