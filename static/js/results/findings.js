/** What every view of a search shows: its outcome, its coverage and its sightings. */

import { find, say } from "../shared/dom.js";
import { isRunning } from "../shared/status.js";
import { showCoverage } from "./coverage.js";
import { countHits, sourcesOpened, tally, verdict, verdictDetail } from "./wording.js";

/** @import { ShownHit, ShownSearch } from "./wording.js" */

/** @param {ShownSearch} search Its hits' verdicts may have changed. */
export function showHeadline(search) {
  say(find("#verdict"), ...verdict(search));
  say(find("#verdict-detail"), verdictDetail(search));
  say(find("#tally"), tally(countHits(search)));
}

/**
 * @template {ShownHit} H
 * @param {Omit<ShownSearch, "hits"> & {hits: H[]}} search
 * @param {import("./cards.js").Cards<H>} cards
 */
export function showFindings(search, cards) {
  const { hits, status, coverage } = search;
  const searchedSome = status === "done" && sourcesOpened(coverage) > 0;
  showHeadline(search);
  find("progress#search-progress").value = search.progress ?? 0;
  find("progress#search-progress").hidden = !isRunning(search);
  find("#waiting").hidden = !isRunning(search) || hits.length > 0;
  find("#not-searched").hidden = isRunning(search) || searchedSome || hits.length > 0;
  find("#no-sightings").hidden = !searchedSome || hits.length > 0;
  showCoverage(search);
  cards.show(hits);
}
