/** What the library and the video page both say of a video's index, damage and assumptions. */

import { duration, joined } from "./format.js";

/** @import { Video } from "#api" */

/** @param {Video} video */
export function isDoubtful({ assumed_frame_rate: rate, doubtful_shape: shape }) {
  return rate !== null || shape;
}

/** @param {Video} video Nothing of it could be read. */
export function isUnreadable({ status, cancelled, width }) {
  return status === "failed" && !cancelled && !width;
}

/** @param {Video} video Why its indexing stopped and what follows from that, if it did. */
export function whyStopped(video) {
  if (video.status !== "failed") return "";
  if (video.indexed) return `${video.error} Searches use the earlier index.`;
  if (isUnreadable(video))
    return `${video.error} It is kept, and searches list it as not searched.`;
  return `${video.error} Searches cover only what was finished, and list the rest as not searched.`;
}

/** @param {Video} video */
export function lossOf({ lost }) {
  const seconds = lost.reduce((sum, [start, end]) => sum + end - start, 0);
  return seconds ? `${duration(seconds)} lost` : "";
}

/** @param {number} ratio Width over height. */
export function shapeName(ratio) {
  for (let height = 1; height <= 16; height++) {
    const width = Math.round(ratio * height);
    if (Math.abs(width / height - ratio) < 1e-6) return `${width}:${height}`;
  }
  return `${Number(ratio.toFixed(3))}:1`;
}

/** @param {Video} video What a person has said of it. */
export function statedFormat({ stated_frame_rate: rate, stated_aspect: aspect }) {
  const stated = joined(rate && `${rate} frames a second`, aspect && shapeName(aspect));
  return stated && `Set to ${stated}`;
}
