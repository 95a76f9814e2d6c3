/** What the results say about a search. It must never claim more than was searched. */

import {
  clockTime,
  count,
  dayName,
  duration,
  joined,
  pageZone,
  position,
  score,
  wallClock,
} from "../shared/format.js";
import { isRunning } from "../shared/status.js";

/** @import { Coverage, Dates, Filters, Hit, Query } from "#api" */
/** @import { SearchResult, SearchStatus, SharedHit, SharedSearch } from "#api" */

/** @typedef {SharedHit & Partial<Hit>} ShownHit A member's, or the part that a link gives. */
/**
 * @typedef {Omit<SharedSearch, "expires" | "redacted" | "is_selection">
 *   & Partial<Omit<SearchResult, keyof SharedSearch>>} ShownSearch
 */

/**
 * @param {ShownHit} hit
 * @returns {hit is Hit} Whether it is whole, and not the little that a shared link gives.
 */
export function isWhole(hit) {
  return hit.video !== undefined;
}

/** @param {Coverage} coverage */
export function sourcesOpened({ searched, partial }) {
  return searched + partial;
}

/**
 * @param {Pick<ShownSearch, "hits">} search
 * @returns How many there are of each kind. A verdict counts for more than the score does.
 */
export function countHits({ hits }) {
  const counts = { likely: 0, possible: 0, weak: 0, confirmed: 0, rejected: 0, disputed: 0 };
  for (const { verdict, weak, strength } of hits) counts[verdict || (weak ? "weak" : strength)]++;
  return counts;
}

/** @type {Partial<Record<SearchStatus, [string, string]>>} */
const UNFINISHED = {
  queued: ["Waiting to start…", ""],
  running: ["Searching…", ""],
  failed: ["The search failed", "error"],
};

/**
 * @param {Pick<ShownSearch, "status" | "cancelled">} search
 * @returns {[string, string] | undefined} What to say in place of an outcome, and its tone.
 */
export function unfinishedState({ status, cancelled }) {
  return cancelled ? ["The search was cancelled", "warning"] : UNFINISHED[status];
}

/** @param {ShownSearch} search One that searched nothing. */
export function advice({ status, coverage }) {
  if (status === "failed") return "Retry runs the same search from the start.";
  if (!coverage.total) return "Add footage in the library, then search again.";
  if (coverage.waiting)
    return "Indexes are being rebuilt after an upgrade. Come back when that is done.";
  return "“By source” says why each source was not searched. Put that right, then search again.";
}

/**
 * @param {ShownSearch} search
 * @returns {[string, string]} The headline and its tone.
 */
export function verdict(search) {
  const unfinished = unfinishedState(search);
  const { likely, possible, weak, confirmed, rejected, disputed } = countHits(search);
  if (unfinished) return unfinished;
  if (!sourcesOpened(search.coverage)) return ["No footage was searched", "warning"];
  if (confirmed && likely)
    return [`${confirmed} confirmed and ${count(likely, "more likely sighting")}`, ""];
  if (confirmed) return [count(confirmed, "confirmed sighting"), ""];
  if (likely) return [count(likely, "likely sighting"), ""];
  if (disputed) return [count(disputed, "disputed sighting"), "warning"];
  if (rejected && search.hits.some(({ strength }) => strength === "likely")) {
    return ["Every likely sighting was rejected", ""];
  }
  if (search.removed_hits) return ["No likely sighting remains", "warning"];
  // With no card in sight, the page must not seem to say that there was no match.
  if (weak && !possible) return [`Nothing likely was found, only ${weakerMatches(weak)}`, ""];
  return ["Nothing likely was found in the footage searched", ""];
}

/** @param {number} number */
export function weakerMatches(number) {
  return count(number, "weaker match", "weaker matches");
}

/** @param {ShownSearch} search */
export function verdictDetail(search) {
  const { status, coverage, removed_hits: removed } = search;
  const { likely, possible, weak, confirmed } = countHits(search);
  if (search.cancelled) return "It did not finish, so no footage counts as searched.";
  if (status === "failed") return `${search.error} No footage counts as searched.`;
  if (isRunning(search))
    return search.error || "Sightings appear as the footage answers. Their order may change.";
  if (!sourcesOpened(coverage)) {
    if (!coverage.total) return "There was no footage to search.";
    return "This says nothing about whether it is there. The footage was left out or not ready.";
  }
  const noun = likely + confirmed ? "more possible sighting" : "possible sighting";
  const toCheck = [possible && count(possible, noun), weak && weakerMatches(weak)].filter(Boolean);
  return [
    toCheck.length && `${toCheck.join(" and ")} to check by eye.`,
    search.more && `There are more than the ${search.limit} listed.`,
    removed && `${count(removed, "sighting")} went with footage that has since been deleted.`,
    coverage.caveat,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {Dates & Partial<Filters>} filters
 * @param {string} zone
 */
export function filterSummary(
  { from, to, exclude, day_from: opens, day_to: closes, ...scope },
  zone,
) {
  const period = [
    from && `From ${clockTime(from, 0, zone)}`,
    to && `${from ? "to" : "To"} ${clockTime(to, 0, zone)}`,
  ];
  return [
    period.filter(Boolean).join(" ") || "All dates",
    exclude.length && `less ${count(exclude.length, "range")}`,
    (opens || closes) && `${opens ?? "00:00"} to ${closes ?? "24:00"} each day`,
    scope.camera?.length && count(scope.camera.length, "camera"),
    scope.in_video?.length && count(scope.in_video.length, "source"),
  ]
    .filter(Boolean)
    .join(", ");
}

/** @type {Record<Hit["verdict"], [string, string]>} Each verdict's text and tone. */
export const JUDGEMENTS = {
  "": ["", ""],
  confirmed: ["Confirmed", "good"],
  rejected: ["Rejected", "error"],
  disputed: ["Disputed", "warning"],
};

/** @param {{confirmed: number, rejected: number, disputed?: number}} counts */
export function tally({ confirmed, rejected, disputed }) {
  return Object.entries({ confirmed, rejected, disputed })
    .flatMap(([name, number]) => (number ? `${number} ${name}` : []))
    .join(", ");
}

/**
 * @param {ShownHit} hit
 * @returns {[string, string]} The badge's text and tone.
 */
export function strengthOf(hit) {
  const likely = hit.strength === "likely";
  return [`${likely ? "Likely" : "Possible"} ${score(hit.score)}`, likely ? "good" : ""];
}

/** @param {ShownHit} hit */
export function whenOf({ recorded, time_zone: zone }) {
  if (!recorded) return "Undated";
  return clockTime(recorded, 0, zone) + (zone === pageZone() ? "" : ` ${zone}`);
}

/**
 * When it was, in the room that a card has.
 * @param {ShownHit} hit
 * @param {boolean} withoutDate
 */
export function brieflyWhen(hit, withoutDate) {
  if (!hit.recorded) return placeOf(hit) ?? "Undated";
  const moment = Date.parse(hit.recorded);
  const { time } = wallClock(moment, hit.time_zone);
  return withoutDate ? time : `${dayName(moment, moment, hit.time_zone)} ${time.slice(0, 5)}`;
}

/** @param {ShownHit} hit Its place in its source. */
function placeOf({ kind, still, time }) {
  return kind === "stills" ? still : position(time);
}

/** @param {ShownHit} hit */
export function whereOf(hit) {
  return joined(placeOf(hit), hit.source);
}

/** @param {ShownHit} hit How long it was in view. */
export function lengthOf({ kind, start, end }) {
  return kind === "video" && end > start ? duration(end - start) : "";
}

/**
 * @param {Query} query
 * @returns {?string} What else it could be searched for as.
 */
export function otherKind(query) {
  if (!query.image || query.as === "auto") return null;
  return query.as === "pattern" ? query.recognised : "pattern";
}

/** @param {Query} query One made of several views, in place of a box. */
export function viewsSummary({ views, own_frames: own, as }) {
  const whose = as === "vehicle" ? "one vehicle" : "one person";
  const leftOut = own ? " The stretch of video that they come from is left out." : "";
  return `${count(views.length, "view")} of ${whose}.${leftOut}`;
}

/**
 * @param {ShownHit} hit
 * @param {number} most
 * @returns {string[]} None where its one crop shows as much.
 */
export function viewsOf({ views = [] }, most) {
  return views.length > 1 ? views.slice(0, most) : [];
}
