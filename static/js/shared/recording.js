/** A source's recording time in words: the recorder's, where that came from, and the true one. */

import { clockTime, offset } from "./format.js";

/** @import { Video } from "#api" */

const ORIGINS = {
  metadata: "from the file's metadata",
  exif: "from EXIF",
  sidecar: "from a sidecar file",
  name: "from the file's name",
  folder: "from the file's folder and name",
  picture: "from the clock in the picture",
  user: "as typed in",
  "": "",
};

/** @param {Pick<Video, "time_source">} footage A source or a still. */
export function timeOrigin(footage) {
  return ORIGINS[footage.time_source];
}

/**
 * How long the recorder's clock had run by a second of the video, as it may pause or drift.
 * @param {Pick<Video, "clock_knots">} video
 * @param {number} seconds
 */
export function elapsedAt({ clock_knots }, seconds) {
  const knot = clock_knots.filter(([start]) => start <= seconds + 1e-3).at(-1);
  return knot ? knot[1] + knot[2] * (seconds - knot[0]) : seconds;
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
