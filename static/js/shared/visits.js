/** What the pages say of visits, and of a source's index of them. */

import { count } from "./format.js";
import { isRunning } from "./status.js";

/** @import { Video, Visit } from "#api" */

/** @type {Record<string, string>} */
const NAMES = {
  person: "Person",
  car: "Car",
  van: "Van or lorry",
  bus: "Bus",
  "two-wheeler": "Two-wheeler",
};

/** @param {Visit} visit */
export function nameOf({ type }) {
  return NAMES[type];
}

/** @param {Video} video Its indexing of people and vehicles, in the shape of any other work. */
export function visitWork(video) {
  return { status: video.visits_incomplete ? "failed" : video.visits_status };
}

/**
 * @param {Video} video
 * @returns {[string, string]} The badge's text and tone.
 */
export function visitsState(video) {
  const { visits_status: status, visits_progress: progress, visit_count: visits } = video;
  if (video.visits_incomplete) return ["Partly indexed", "warning"];
  if (status === "ready") return [visits ? count(visits, "visit") : "None found", "good"];
  if (video.visits_cancelled) return ["Cancelled", "warning"];
  if (status === "failed") return ["Failed", "error"];
  return status === "queued" ? ["Queued", ""] : [`Indexing ${Math.floor(progress * 100)}%`, "busy"];
}

/** @param {Video} video Why pointing at someone in it may offer nothing. */
export function whyNoOffers(video) {
  if (video.visit_count !== null) return "";
  if (!isRunning(visitWork(video)))
    return `People and vehicles are not indexed here. ${video.visits_error}`;
  const done = `${Math.floor(video.visits_progress * 100)}%`;
  return video.visits_error || `People and vehicles are still being indexed (${done}).`;
}
