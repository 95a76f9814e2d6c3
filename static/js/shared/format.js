/**
 * Times, amounts and names as the pages write them. Clock times are in a case's zone.
 * search/wording.py follows the same rules for exhibits. tests/wording.json holds both to them.
 */

import { offsetAt } from "./time-zones.js";

const FORMATS = {
  date: new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", dateStyle: "medium" }),
  day: new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", month: "short" }),
  time: new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", timeStyle: "medium" }),
  isoDate: new Intl.DateTimeFormat("sv-SE", { timeZone: "UTC", dateStyle: "short" }),
};
const NUMBERS = new Intl.NumberFormat("en-GB");

/** The zone that the page names, in which times are shown and typed. Never the browser's. */
export function pageZone() {
  return document.body.dataset.timeZone || "UTC";
}

/** @param {string} zone */
export function setPageZone(zone) {
  document.body.dataset.timeZone = zone;
  for (const label of document.querySelectorAll("[data-zone-name]")) label.textContent = zone;
}

/**
 * The moment at which UTC's clocks show what the zone's do at this one.
 * @param {string | number} moment
 * @param {string} zone
 */
function onWall(moment, zone) {
  const at = new Date(moment).getTime();
  return at + offsetAt(at, zone);
}

/**
 * @param {string | number} moment ISO 8601 with an offset, or milliseconds since 1970.
 * @returns {{date: string, time: string}} What a wall clock in the zone showed: Y-M-D and H:M:S.
 */
export function wallClock(moment, zone = pageZone()) {
  const wall = onWall(moment, zone);
  return { date: FORMATS.isoDate.format(wall), time: FORMATS.time.format(wall) };
}

/**
 * @param {string | number} moment
 * @returns {string} The offset from UTC, such as +01:00, if the clocks showed this time twice.
 */
export function offsetIfAmbiguous(moment, zone = pageZone()) {
  const at = new Date(moment).getTime();
  const { time } = wallClock(at, zone);
  const twice = [-120, -60, -30, 30, 60, 120].some(
    (minutes) => wallClock(at + minutes * 60_000, zone).time === time,
  );
  const ahead = offsetAt(at, zone);
  return twice ? (ahead < 0 ? "-" : "+") + FORMATS.time.format(Math.abs(ahead)).slice(0, 5) : "";
}

/**
 * @param {string | number} moment
 * @param {number} [later] Seconds to add.
 */
export function clockTime(moment, later = 0, zone = pageZone()) {
  const at = new Date(moment).getTime() + later * 1000;
  const wall = onWall(at, zone);
  return `${FORMATS.date.format(wall)}, ${FORMATS.time.format(wall)}${offsetIfAmbiguous(at, zone)}`;
}

/**
 * A day or a run of days, such as 9 Mar or 9–11 Mar 2026.
 * @param {number} first Milliseconds since 1970.
 * @param {number} last
 */
export function dayName(first, last, zone = pageZone(), withYear = false) {
  const format = FORMATS[withYear ? "date" : "day"];
  return format.formatRange(onWall(first, zone), onWall(last, zone)).replace(/\s–\s/, "–");
}

/**
 * In units of the last decimal. Halves go up, such as 0.945, which a float holds as less.
 * @param {number} value
 * @param {number} decimals
 */
function inUnits(value, decimals) {
  const [millionths, unit] = [Math.floor(value * 1e6 + 0.5), 10 ** (6 - decimals)];
  return Math.floor((millionths + unit / 2) / unit);
}

/** @param {Record<string, number>} amounts By unit. */
function withUnits(amounts) {
  const parts = Object.entries(amounts).filter(([, amount]) => amount);
  return parts.map(([unit, amount]) => `${NUMBERS.format(amount)} ${unit}`).join(" ") || "0 s";
}

/** @param {number} seconds How far out a clock was, either way. */
export function clockError(seconds) {
  const thousandths = inUnits(Math.abs(seconds), 3);
  const minutes = Math.floor(thousandths / 60_000);
  return withUnits({
    d: Math.floor(minutes / 1440),
    h: Math.floor(minutes / 60) % 24,
    min: minutes % 60,
    s: (thousandths % 60_000) / 1000,
  });
}

/** @param {number} seconds A clock's correction, which reads as "+1 h 20 s". */
export function offset(seconds) {
  return `${seconds < 0 ? "−" : "+"}${clockError(seconds)}`;
}

/**
 * A position in a video, such as 1:05, 2:01:05 or 1:05.40.
 * @param {number} seconds
 * @param {number} [decimals]
 */
export function position(seconds, decimals = 0) {
  // Cut short and not rounded, to agree with the clock time beside it.
  const thousandths = inUnits(seconds, 3);
  const total = Math.floor(thousandths / 1000);
  const fraction = String(thousandths % 1000)
    .padStart(3, "0")
    .slice(0, decimals);
  const two = (/** @type {number} */ part) => String(part % 60).padStart(2, "0");
  const minutes = Math.floor(total / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`;
  return `${head}:${two(total)}${fraction ? `.${fraction}` : ""}`;
}

/** @param {number[]} stretch Its start and end in a video, said once if they read the same. */
export function span(stretch) {
  return [...new Set(stretch.map((time) => position(time, 1)))].join(" to ");
}

/** @param {number} seconds It reads as 0.04 s, 5.8 s or 2 h 5 s. Only no time at all is 0 s. */
export function duration(seconds) {
  if (seconds > 0 && seconds < 1) return `${Math.max(inUnits(seconds, 2), 1) / 100} s`;
  if (inUnits(seconds, 1) < 600) return `${inUnits(seconds, 1) / 10} s`;
  const total = inUnits(seconds, 0);
  const minutes = Math.floor(total / 60);
  return withUnits({ h: Math.floor(minutes / 60), min: minutes % 60, s: total % 60 });
}

/** @param {number} value A sighting's score or a track's confidence. */
export function score(value) {
  return (inUnits(value, 2) / 100).toFixed(2);
}

/**
 * @param {number} number
 * @param {string} noun
 * @param {string} [plural]
 */
export function count(number, noun, plural = `${noun}s`) {
  return `${NUMBERS.format(number)} ${number === 1 ? noun : plural}`;
}

/** @param {number} bytes */
export function fileSize(bytes) {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(3, Math.floor(Math.log10(Math.max(rounded, 1)) / 3));
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

/**
 * What a choice of sampling rate searches. Up to 2 a second, only one a second is stored whole.
 * @param {number} perSecond 0 means every frame.
 */
export function samplingRate(perSecond) {
  if (perSecond > 1 && perSecond <= 2) return "1 frame a second, and fine detail between";
  return perSecond ? `${count(perSecond, "frame")} a second` : "every frame";
}

/** @param {string} camera Blank for footage that names none. */
export function cameraName(camera) {
  return camera || "No camera";
}

/** @param {unknown[]} parts Empty ones are left out. */
export function joined(...parts) {
  return parts.filter(Boolean).join(" · ");
}
