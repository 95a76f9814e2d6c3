/** Ordering and sifting a search's sightings. */

/** @typedef {import("../shared/types.js").Hit} Hit */

/** @param {Hit[]} hits As the server ranks them. The likely ones come first. */
export function byStrength(hits) {
  return hits.toSorted((a, b) => Number(b.strength === "likely") - Number(a.strength === "likely"));
}

/** @param {Hit} hit Confirmed, or likely and rejected by nobody. */
export function isStrong({ verdict, strength }) {
  return verdict ? verdict === "confirmed" : strength === "likely";
}

/**
 * Undated sightings come last, each source's together.
 * @param {Hit} a
 * @param {Hit} b
 */
export function byTime(a, b) {
  if (a.recorded && b.recorded) return Date.parse(a.recorded) - Date.parse(b.recorded);
  return Number(!a.recorded) - Number(!b.recorded) || a.video - b.video || a.frame - b.frame;
}
