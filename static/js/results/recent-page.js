/** The searches of a case, newest first. All are kept, whatever they found. */

import { clockTime, joined } from "../shared/format.js";
import { PagedList } from "../shared/paged-list.js";
import { isRunning } from "../shared/status.js";
import "../shared/shortcuts.js";
import { find, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { filterSummary, tally, unfinishedState } from "./wording.js";

/** @import { SearchSummary } from "#api" */

const POLL_MS = 1000;

/** @param {SearchSummary[]} searches */
function showSearches(searches) {
  showList(find("#searches"), searches, "#recent-search", (row, search) => {
    const slots = slotsOf(row, { link: "a", crop: "img" });
    slots.link.href = search.page;
    showImage(slots.crop, search.query.crop);
    // The list has no coverage to show, so it counts sightings and draws no conclusion.
    const { likely_count: likely, hit_count: hits, rejected_count: rejected } = search;
    const { confirmed_count: confirmed, disputed_count: disputed } = search;
    const found = hits
      ? `${likely} likely, ${hits - likely - rejected} possible`
      : "No sightings: see what was covered";
    const [outcome, tone] = unfinishedState(search) ?? [found, ""];
    say(slots.name, (slots.name.title = search.name ?? ""));
    say(slots.outcome, outcome, tone);
    say(slots.judged, tally({ confirmed, rejected, disputed }));
    const { as, track } = search.query;
    const kind = ["person", "vehicle"].includes(as) && as;
    say(slots.refined, joined(kind, track && "From a track", search.refines && "Refined"));
    say(slots.created, joined(clockTime(search.created), search.created_by));
    const cases = search.cases.length > 1 || !document.body.dataset.case ? search.cases : [];
    const filters = filterSummary(search.filters, search.time_zone);
    say(slots.filters, joined(...cases.map(({ name }) => name), filters));
  });
  const filtered = list.parameters.has("search");
  find("#no-searches").hidden = searches.length > 0 || filtered;
  find("#none-named").hidden = searches.length > 0 || !filtered;
  return searches.some(isRunning) ? POLL_MS : null;
}

/** @type {PagedList<"searches/">} */
const list = new PagedList("searches/", showSearches, { case: document.body.dataset.case });
const filter = find("input#name-filter");
filter.value = list.parameters.get("search") ?? "";
filter.addEventListener("input", () => list.change({ search: filter.value.trim(), page: "" }));
list.refresh();
