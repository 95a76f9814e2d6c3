/** Ordering and sifting a search's sightings. */

import { wallClock } from "../shared/format.js";

/** @import { ShownHit } from "./wording.js" */

/**
 * @template {ShownHit} H
 * @param {H[]} hits As the server ranks them. The likely ones come first.
 */
export function byStrength(hits) {
  return [...hits].sort(
    (a, b) => Number(b.strength === "likely") - Number(a.strength === "likely"),
  );
}

/** @param {ShownHit} hit Confirmed, or likely and rejected by nobody. */
export function isStrong({ verdict, strength }) {
  return verdict ? verdict === "confirmed" : strength === "likely";
}

/**
 * @param {ShownHit} hit
 * @param {import("./address.js").Arrangement} arrangement
 */
export function isWanted(hit, { strong, camera }) {
  return (!strong || isStrong(hit)) && (camera === null || hit.camera === camera);
}

/**
 * Undated sightings come last, each source's together.
 * @param {ShownHit} a
 * @param {ShownHit} b
 */
export function byTime(a, b) {
  if (a.recorded && b.recorded) return Date.parse(a.recorded) - Date.parse(b.recorded);
  return (
    Number(!a.recorded) - Number(!b.recorded) ||
    (a.video ?? 0) - (b.video ?? 0) ||
    a.frame - b.frame
  );
}

/** @param {ShownHit[]} hits */
export function isOneDay(hits) {
  const dated = hits.filter(({ recorded }) => recorded).sort(byTime);
  const dateOf = (/** @type {ShownHit} */ hit) => wallClock(hit.recorded ?? 0, hit.time_zone).date;
  return !dated.length || dateOf(dated[0]) === dateOf(dated[dated.length - 1]);
}
