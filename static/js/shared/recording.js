/** A source's recording time in words: the recorder's, where that came from, and the true one. */

import { clockTime, offset } from "./format.js";

/** @import { Video } from "#api" */

const ORIGINS = {
  metadata: "from the file's metadata",
  exif: "from EXIF",
  name: "from the file's name",
  user: "as typed in",
  "": "",
};

/** @param {Pick<Video, "time_source">} footage A source or a still. */
export function timeOrigin(footage) {
  return ORIGINS[footage.time_source];
}

/** @param {Video} video */
export function recorderTime(video) {
  const { recorded, time_zone } = video;
  if (recorded) return `${clockTime(recorded, 0, time_zone)} ${timeOrigin(video)}`;
  return video.kind === "stills" ? "Each still's own time, if any" : "No recording time";
}

/**
 * @param {Video} video
 * @returns {string} Empty when there is no correction.
 */
export function correctedTime({ corrected, correction, time_zone }) {
  if (!correction) return "";
  if (!corrected) return offset(correction);
  return `${clockTime(corrected, 0, time_zone)} (${offset(correction)})`;
}
