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
export function colourNote({ attributes }) {
  return attributes && !attributes.has_colour ? "No colour" : "";
}

/** @param {Visit} visit */
export function description(visit) {
  const { upper = [], lower = [], bag = false, directions = [] } = visit.attributes ?? {};
  const ways = directions.length > 2 ? "to and fro" : directions.join(" and ");
  return joined(
    nameOf(visit),
    colourNote(visit).toLowerCase(),
    upper.length && `${upper.join(" and ")}${visit.kind === "person" ? " above" : ""}`,
    lower.length && `${lower.join(" and ")} below`,
    bag && "perhaps a bag",
    ways === "nowhere" ? "stays in one place" : ways && `goes ${ways}`,
  );
}
