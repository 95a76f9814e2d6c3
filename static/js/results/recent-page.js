/** The user's own searches, newest first. */

import { find, say, showImage, showList } from "../shared/dom.js";
import { clockTime } from "../shared/format.js";
import { PagedList } from "../shared/paged-list.js";
import "../shared/shortcuts.js";
import { filterSummary, isRunning, UNFINISHED } from "./wording.js";

const POLL_MS = 1000;

/** @param {import("../shared/types.js").SearchSummary[]} searches */
function showSearches(searches) {
  showList(find("#searches"), searches, "#recent-search", (slots, search) => {
    slots.link.href = search.page;
    showImage(slots.crop, search.query.crop);
    // The list has no coverage to show, so it counts sightings and draws no conclusion.
    const { likely_count: likely, hit_count: hits } = search;
    const tally = hits
      ? `${likely} likely, ${hits - likely} possible`
      : "Open to see what was covered";
    const [outcome, tone] = UNFINISHED[search.status] ?? [tally, ""];
    say(slots.outcome, outcome, tone);
    say(slots.created, clockTime(search.created));
    say(slots.filters, filterSummary(search.filters));
  });
  find("#no-searches").hidden = searches.length > 0;
  return searches.some(isRunning) ? POLL_MS : null;
}

new PagedList("searches/", showSearches).refresh();
