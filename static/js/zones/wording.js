/** What the pages say of a zone, and of who passed through it. */

import { count, duration, joined } from "../shared/format.js";

/** @import { PassPage, Zone, ZoneCoverage, ZonePass } from "#api" */

/** @param {Zone} zone */
export function zoneFacts({ shape, camera, source }) {
  return `${shape === "line" ? "A line" : "An area"} on ${camera || `${source} only`}`;
}

/** @param {{came_from: string, went_to: string}} pass By the sides of the picture. */
export function wayOf({ came_from: from, went_to: to }) {
  if (from === "inside") return to === "inside" ? "Seen only inside" : `Out to the ${to}`;
  if (to === "inside") return `In from the ${from}`;
  const side = from[0].toUpperCase() + from.slice(1);
  return from === to ? `${side}, and back` : `${side} to ${to}`;
}

/** @param {ZonePass} pass */
export function lengthOfPass({ seconds, visit }) {
  if (visit.still !== null) return "";
  if (seconds === null) return `${duration(visit.end - visit.start)} in view`;
  return `${duration(seconds)} inside`;
}

/**
 * An empty list says nobody only of footage that was looked at.
 * @param {PassPage} page
 * @param {Zone} zone
 */
export function headline({ count: number, coverage }, { shape }) {
  if (!coverage.sources) return "No footage from these dates";
  if (!coverage.seconds && !coverage.stills && !number) return "Nothing could be looked at";
  const [one, many] = shape === "line" ? ["crossing", "crossings"] : ["entry", "entries"];
  const found = number ? count(number, one, many) : `No ${many} found`;
  return coverage.complete ? found : `${found} in the part that was looked at`;
}

/** @param {ZoneCoverage} coverage */
export function coveredText({ sources, seconds, stills, notes, without_camera: unnamed }) {
  const seen = sources - notes.filter((note) => note.looked_at === "none").length;
  const amounts = [seconds && duration(seconds), stills && count(stills, "picture")];
  const share = seen < sources ? `${seen} of ${count(sources, "source")}` : count(seen, "source");
  return joined(
    (seconds || stills) && `Looked at ${amounts.filter(Boolean).join(" and ")} in ${share}`,
    unnamed && `Left out: ${count(unnamed, "other source")} with no camera name`,
  );
}
