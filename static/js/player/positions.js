/** Positions in a video, as people type them. */

import { position } from "../shared/format.js";

/**
 * The seconds in 65, 1:05, 1:05.4 or 2:01:05. What it throws is for the user.
 * @param {string} text
 * @param {number} duration The video's.
 */
export function readPosition(text, duration) {
  if (!/^\d+(:[0-5]\d){0,2}(\.\d+)?$/.test(text.trim()))
    throw new Error(`“${text}” is not a position. Write it like 1:05 or 2:01:05.`);
  const seconds = text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  if (seconds > duration) throw new Error(`The video ends at ${position(duration, 2)}.`);
  return seconds;
}
