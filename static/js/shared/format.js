/** Times, amounts and names as the pages write them. Clock times are in the server's zone. */

const timeZone = document.body.dataset.timeZone;
const DATE = new Intl.DateTimeFormat("en-GB", { timeZone, dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "medium" });
const ISO_DATE = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" });

/**
 * @param {string | number} moment ISO 8601 with an offset, or milliseconds since 1970.
 * @returns {{date: string, time: string}} What the server's wall clock showed: Y-M-D and H:M:S.
 */
export function wallClock(moment) {
  return { date: ISO_DATE.format(new Date(moment)), time: TIME.format(new Date(moment)) };
}

/**
 * @param {string} moment
 * @param {number} [later] Seconds to add.
 */
export function clockTime(moment, later = 0) {
  const date = new Date(Date.parse(moment) + later * 1000);
  return `${DATE.format(date)}, ${TIME.format(date)}`;
}

/**
 * A position in a video, such as 1:05, 2:01:05 or 1:05.40.
 * @param {number} seconds
 * @param {number} [decimals]
 */
export function position(seconds, decimals = 0) {
  // Cut short and not rounded, to agree with the clock time beside it.
  const [whole, thousandths] = seconds.toFixed(3).split(".");
  const [total, fraction] = [Number(whole), thousandths.slice(0, decimals)];
  const two = (/** @type {number} */ part) => String(part % 60).padStart(2, "0");
  const minutes = Math.floor(total / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`;
  return `${head}:${two(total)}${fraction ? `.${fraction}` : ""}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1) return `${Number(seconds.toFixed(2))} s`;
  const total = Math.round(seconds);
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  const rest = hours ? 0 : total % 60;
  return [hours && `${hours} h`, minutes && `${minutes} min`, rest && `${rest} s`]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en-GB")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function fileSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

/** @param {number} perSecond 0 means every frame. */
export function samplingRate(perSecond) {
  return perSecond ? `${count(perSecond, "frame")} a second` : "every frame";
}

/** @param {unknown[]} parts Empty ones are left out. */
export function joined(...parts) {
  return parts.filter(Boolean).join(" · ");
}
