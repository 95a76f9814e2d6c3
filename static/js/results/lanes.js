/** What the timeline shows, worked out from a search: places from 0 to 1, by camera. */

import { wallClock } from "../shared/format.js";
import { union } from "../shared/spans.js";
import { Axis } from "./axis.js";
import { byTime } from "./order.js";

/** @import { Hit, SearchResult, Stretch } from "#api" */
/** @typedef {import("./axis.js").Span} Span */
/** @typedef {{place: number, hit: Hit}} Mark */
/** @typedef {{camera: string, footage: Record<string, Span[]>, marks: Mark[]}} Lane */

const DAY = 86_400_000;
/** Undated sightings have a part of their own, at the right of any dated footage. */
const DATED_WIDTH = 0.83;
const UNDATED_LEFT = 0.85;

/**
 * @param {Stretch[]} footage
 * @param {Hit[]} hits
 * @param {?Span} zoom The times to show, or null for all.
 * @returns {{axis: Axis, undatedLeft: ?number, lanes: Lane[]}}
 */
export function layOutLanes(footage, hits, zoom) {
  const [from, to] = zoom ?? [-Infinity, Infinity];
  const inView = (/** @type {{span: Span}} */ { span }) => span[0] <= to && span[1] >= from;
  /** @type {(start: ?string, end?: ?string) => Span} What is undated is never in view. */
  const between = (start, end = start) => [Date.parse(start ?? ""), Date.parse(end ?? "")];
  const pieces = footage
    .map((one) => ({ ...one, span: between(one.start, one.end) }))
    .filter(inView);
  const dated = hits.map((hit) => ({ hit, span: between(hit.recorded) })).filter(inView);
  const undated = zoom ? [] : hits.filter(({ recorded }) => !recorded).sort(byTime);

  const spans = zoom ? [zoom] : [...pieces, ...dated].map(({ span }) => span);
  const axis = new Axis(spans, undated.length ? DATED_WIDTH : 1);
  const undatedLeft = spans.length ? UNDATED_LEFT : 0;

  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  /** @param {string} camera */
  const laneOf = (camera) => {
    const lane = lanes.get(camera) ?? { camera, footage: {}, marks: [] };
    lanes.set(camera, lane);
    return lane;
  };
  for (const { camera, state, span } of pieces) {
    (laneOf(camera).footage[state] ??= []).push(axis.placesOf(span));
  }
  for (const { hit, span } of dated) {
    laneOf(hit.camera).marks.push({ hit, place: axis.placeOf(span[0]) });
  }
  undated.forEach((hit, at) => {
    const place = undatedLeft + ((1 - undatedLeft) * (at + 0.5)) / undated.length;
    laneOf(hit.camera).marks.push({ hit, place });
  });

  // With many cameras, those that saw something must not be scrolled out of sight.
  /** @param {Lane} lane */
  const tier = ({ marks }) =>
    Number(!marks.length) + Number(!marks.some(({ hit }) => hit.strength === "likely"));
  const ordered = [...lanes.values()].sort(
    (a, b) => tier(a) - tier(b) || a.camera.localeCompare(b.camera, "en", { numeric: true }),
  );
  return { axis, undatedLeft: undated.length ? undatedLeft : null, lanes: ordered };
}

/**
 * @param {Mark[]} marks
 * @param {number} room How far apart they must be to be told apart.
 * @returns {{place: number, hits: Hit[]}[]} Each at the place of its first.
 */
export function gatherMarks(marks, room) {
  /** @type {{place: number, hits: Hit[]}[]} */
  const groups = [];
  for (const { place, hit } of [...marks].sort((a, b) => a.place - b.place)) {
    const last = groups.at(-1);
    if (last && place - last.place < room) last.hits.push(hit);
    else groups.push({ place, hits: [hit] });
  }
  return groups;
}

/**
 * The times that lie outside the wanted hours of each day.
 * @param {SearchResult} search
 * @param {import("./axis.js").Stretch} stretch
 * @returns {Span[]}
 */
function outOfHours({ filters, cases, time_zone: zone }, { start, end }) {
  if (!filters.day_from && !filters.day_to) return [];
  // Cases in different zones each keep their own hours, which one band cannot show.
  if (cases.length > 1 && zone === "UTC") return [];
  const sinceMidnight = (/** @type {string} */ time) => Date.parse(`1970-01-01T${time}Z`);
  const opens = sinceMidnight(filters.day_from ?? "00:00");
  const closes = sinceMidnight(filters.day_to ?? "24:00");
  /** @param {number} moment */
  const offsetAt = (moment) => {
    const { date, time } = wallClock(moment, zone);
    return Date.parse(`${date}T${time}Z`) - moment;
  };
  const momentOf = (/** @type {number} */ wall) => wall - offsetAt(wall - offsetAt(wall));
  /** @type {Span[]} */
  const spans = [];
  for (let day = (Math.floor(start / DAY) - 2) * DAY; day < end + DAY; day += DAY) {
    spans.push([momentOf(day + closes), momentOf(day + opens + (opens < closes ? DAY : 0))]);
  }
  return spans;
}

/**
 * @param {SearchResult} search
 * @param {Axis} axis
 * @returns {Span[]} The places that the search's dates and hours left out.
 */
export function excludedPlaces(search, axis) {
  const { from, to, exclude } = search.filters;
  const times = axis.stretches.flatMap((stretch) => outOfHours(search, stretch));
  for (const [start, end] of exclude) times.push([Date.parse(start), Date.parse(end)]);
  if (from) times.push([-Infinity, Date.parse(from)]);
  if (to) times.push([Date.parse(to), Infinity]);
  const places = union(times).map((span) => axis.placesOf(span));
  return places.filter(([left, right]) => left < right);
}
