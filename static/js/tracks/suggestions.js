/** What a track could be joined to: the visits near its ends, and its video's other tracks. */

import { get } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { joined, span } from "../shared/format.js";
import { isFollowed } from "../shared/status.js";
import { showViews } from "../shared/views.js";
import { hasBoxOn } from "./steps.js";
import { gapOf } from "./wording.js";

/** @import { Track } from "#api" */
/** @import { Box } from "../viewer/geometry.js" */

/**
 * @typedef {object} Suggestion
 * @property {number | string} id
 * @property {{visit: number} | {track: string}} joins Names it to the API.
 * @property {string} title
 * @property {string[]} views
 * @property {number} start
 * @property {number} end
 * @property {number} frame
 * @property {Box} box
 */

const MOST_VIEWS = 5;
const MOST_TRACKS = 100;

/**
 * @param {Track} track
 * @returns {Suggestion[]}
 */
export function nearbyVisits(track) {
  return track.candidates.map((each) => ({
    ...each,
    id: `${each.side}-${each.visit}`,
    joins: { visit: each.visit },
    title: gapOf(each, track),
  }));
}

/**
 * @param {Track} track
 * @returns {Promise<Suggestion[]>} Those that would add something.
 */
export async function otherTracks({ id, video, kind, steps }) {
  const { results } = await get(`tracks/?video=${video}&page_size=${MOST_TRACKS}`);
  return results
    .filter(isFollowed)
    .filter((other) => other.id !== id && other.kind === kind && !hasBoxOn({ steps }, other.frame))
    .map((other) => ({
      ...other,
      joins: { track: other.id },
      title: joined("Track", other.created_by),
      views: [other.crop],
    }));
}

/**
 * @param {Suggestion[]} suggestions
 * @param {Record<"look" | "join", (suggestion: Suggestion) => void>} actions
 */
export function showSuggestions(suggestions, { look, join }) {
  showList(find("#suggestions"), suggestions, "#suggestion", (row, each) => {
    const slots = slotsOf(row);
    showViews(slots.look, each.views.slice(0, MOST_VIEWS));
    say(slots.title, each.title);
    say(slots.when, span([each.start, each.end]));
    slots.look.onclick = () => look(each);
    // The second half of a double click would join whoever has taken this row's place.
    slots.join.onclick = ({ detail: clicks }) => clicks < 2 && join(each);
  });
  find("#no-suggestions").hidden = suggestions.length > 0;
}
