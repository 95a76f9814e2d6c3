/** Fetching what is needed to play a source. */

import { get } from "../shared/api.js";
import { isSurveyed } from "../shared/status.js";

/** @import { Timeline, Video } from "#api" */
/** @import { Surveyed } from "../shared/status.js" */

/** @typedef {{video: Surveyed, timeline: Timeline}} Footage */

/** Enough for four cameras and the files that they go on to. */
const KEPT_TIMELINES = 8;
/** @type {Map<string, Timeline>} By video and revision, the longest unused first. */
const timelines = new Map();

/**
 * @param {Surveyed} video
 * @returns {Promise<Timeline>}
 */
async function timelineOf({ id, kind, revision, frame_count }) {
  if (kind === "stills") {
    // A folder may hold 50,000, so the player asks about those that it shows.
    const times = new Array(frame_count).fill(0);
    return { times, key_frames: [], gaps: [], pieces: [], stills: [] };
  }
  const key = `${id}/${revision}`;
  const timeline = timelines.get(key) ?? (await get(`videos/${id}/timeline/`));
  timelines.delete(key);
  timelines.set(key, timeline);
  for (const old of [...timelines.keys()].slice(0, -KEPT_TIMELINES)) timelines.delete(old);
  return timeline;
}

/**
 * @param {Video | number} source
 * @returns {Promise<Footage>}
 */
export async function loadFootage(source) {
  const video = typeof source === "number" ? await get(`videos/${source}/`) : source;
  if (!isSurveyed(video)) throw new Error(`${video.name} has not been read yet.`);
  return { video, timeline: await timelineOf(video) };
}

/**
 * A camera as the API is asked for it. A video that names none stands for its own.
 * @typedef {{name: string, query: string}} Camera
 */

/**
 * @param {string} name
 * @returns {Camera}
 */
export function cameraNamed(name) {
  return { name, query: `camera=${encodeURIComponent(name)}` };
}

/**
 * @param {Video} video
 * @returns {Camera}
 */
export function cameraOf({ camera, id, name }) {
  return camera ? cameraNamed(camera) : { name, query: `video=${id}` };
}

/**
 * What a camera recorded at a corrected time, and its nearest footage to either side.
 * @param {Pick<Camera, "query">} camera
 * @param {number | string} time Milliseconds since 1970, or as it was typed.
 */
export function footageNear({ query }, time) {
  const text = typeof time === "number" ? new Date(Math.ceil(time)).toISOString() : time;
  const caseId = Number(document.body.dataset.case);
  return get(`cases/${caseId}/footage/?${query}&time=${encodeURIComponent(text)}`);
}

/**
 * The first footage that any of the cameras has beyond a moment.
 * @param {Camera[]} cameras
 * @param {number} moment
 * @param {number} way 1 for later, or -1 for earlier.
 */
export async function firstFootage(cameras, moment, way) {
  // Not at the moment itself, as cameras often end together and would hand over for ever.
  const asked = cameras.map((camera) => footageNear(camera, moment + 100 * way));
  const places = (await Promise.all(asked)).flatMap(
    ({ at, next, previous }) => at ?? (way > 0 ? next : previous) ?? [],
  );
  return places.sort((a, b) => a.gap - b.gap).at(0);
}
