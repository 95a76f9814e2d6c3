/** Places along one camera's day, in seconds from its start. */

/** @import { CameraDay } from "#api" */

/** The API counts activity and stills by periods of this length. */
export const PERIOD = 600;

/** @param {CameraDay} day It has 23 or 25 hours when the clocks change. */
export function lengthOf(day) {
  return (Date.parse(day.end) - Date.parse(day.start)) / 1000;
}

/**
 * @param {CameraDay} day
 * @returns {number[][]} Those between its first footage and its last.
 */
export function gapsOf({ recorded }) {
  return recorded.slice(1).map(([start], before) => [recorded[before][1], start]);
}

/**
 * @param {number[][]} spans
 * @param {number} second
 */
export function spanAt(spans, second) {
  return spans.find(([start, end]) => start <= second && second < end);
}

/**
 * @template {{first: number}} Period
 * @param {Period[]} periods
 * @param {number} second
 */
export function periodAt(periods, second) {
  return periods.find(({ first }) => Math.floor(first / PERIOD) === Math.floor(second / PERIOD));
}

/**
 * Where to open the day for a click. A pixel is minutes wide, so a miss takes the nearest footage.
 * @param {CameraDay} day
 * @param {number} second
 * @returns {{first: number, video?: number, frame?: number} | undefined} Stills have all three.
 */
export function footageNear(day, second) {
  if (spanAt(day.recorded, second)) return { first: second };
  const choices = [
    ...day.recorded.map(([start, end]) => ({
      first: second < start ? start : Math.max(start, end - PERIOD),
      away: Math.max(start - second, second - end),
    })),
    ...day.stills.map((still) => ({ ...still, away: Math.abs(still.first - second) })),
  ];
  return choices.sort((a, b) => a.away - b.away)[0];
}

/**
 * The next moment, one way or the other, that is worth a look. What is not known may be.
 * @param {CameraDay} day
 * @param {number} second
 * @param {number} direction
 */
export function activityFrom(day, second, direction) {
  const firsts = [...day.activity, ...day.stills].map(({ first }) => first);
  const moments = [...firsts, ...day.unknown.map(([start]) => start)];
  const ahead = moments.filter((moment) => (moment - second) * direction > 0);
  return ahead.sort((a, b) => (a - b) * direction)[0] ?? second;
}
