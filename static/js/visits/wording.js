/** What a visit's card says of it. */

import { clockTime, dayName, duration, joined, position, wallClock } from "../shared/format.js";
import { nameOf } from "../shared/visits.js";

/** @import { Visit } from "#api" */

/** @param {string} [moment] */
export function whenOf(moment) {
  return moment ? clockTime(moment) : "Undated";
}

/**
 * When it was, in the room that a card has.
 * @param {Visit} visit
 * @param {string} [moment]
 */
export function brieflyWhen({ still, start }, moment) {
  if (!moment) return `Undated, ${still ?? position(start)}`;
  const at = Date.parse(moment);
  return `${dayName(at, at)} ${wallClock(at).time}`;
}

/** @param {Visit} visit */
export function whereOf({ still, start, source }) {
  return joined(still ?? position(start), source);
}

/** @param {Visit} visit */
export function lengthOf({ start, end }) {
  return end > start ? duration(end - start) : "";
}

/** @param {Visit} visit */
export function description(visit) {
  return nameOf(visit);
}
