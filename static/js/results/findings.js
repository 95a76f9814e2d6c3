/** What every view of a search shows: its outcome, its coverage and its sightings. */

import { find, say } from "../shared/dom.js";
import { isRunning } from "../shared/polling.js";
import { Cards } from "./cards.js";
import { showCoverage } from "./coverage.js";
import { countHits, sourcesOpened, tally, verdict, verdictDetail } from "./wording.js";

export const cards = new Cards();

/** @param {import("../shared/types.js").Search} search Its hits' verdicts may have changed. */
export function showHeadline(search) {
  say(find("#verdict"), ...verdict(search));
  say(find("#verdict-detail"), verdictDetail(search));
  say(find("#tally"), tally(countHits(search)));
}

/** @param {import("../shared/types.js").Search} search */
export function showFindings(search) {
  const { hits, status, coverage } = search;
  const searchedSome = status === "done" && sourcesOpened(coverage) > 0;
  showHeadline(search);
  find("#search-progress").value = search.progress ?? 0;
  find("#search-progress").hidden = !isRunning(search);
  find("#waiting").hidden = !isRunning(search) || hits.length > 0;
  find("#not-searched").hidden = isRunning(search) || searchedSome || hits.length > 0;
  find("#no-sightings").hidden = !searchedSome || hits.length > 0;
  showCoverage(search);
  cards.show(hits);
}
