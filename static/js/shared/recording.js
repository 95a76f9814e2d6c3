/** A source's recording time in words: the recorder's, where that came from, and the true one. */

import { clockTime, offset } from "./format.js";

/** @typedef {import("./types.js").Video} Video */

const ORIGINS = {
  metadata: "from the file's metadata",
  exif: "from EXIF",
  name: "from the file's name",
  user: "as typed in",
  "": "",
};

/** @param {Video} video */
export function timeOrigin(video) {
  return ORIGINS[video.time_source];
}

/** @param {Video} video */
export function recorderTime(video) {
  if (video.recorded) return `${clockTime(video.recorded)} ${timeOrigin(video)}`;
  return video.kind === "stills" ? "Each still's own time, if any" : "No recording time";
}

/**
 * @param {Video} video
 * @returns {string} Empty when there is no correction.
 */
export function correctedTime({ corrected, correction }) {
  if (!correction) return "";
  return corrected ? `${clockTime(corrected)} (${offset(correction)})` : offset(correction);
}
