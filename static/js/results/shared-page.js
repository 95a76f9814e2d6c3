/** The read-only page for someone who has a link and no account. */

import { dataOf, find, say } from "../shared/dom.js";
import { clockTime, count, joined, setPageZone } from "../shared/format.js";
import { poll } from "../shared/polling.js";
import { Cards } from "./cards.js";
import { showCoverage } from "./coverage.js";
import { showFindings } from "./findings.js";
import { countHits, filterSummary, tally } from "./wording.js";

/** @import { Shared } from "#api" */

/** A page left open must not go on showing a link that has ended. */
const RECHECK_MS = 60_000;

const cards = new Cards();

/** @param {Shared} shared Some chosen sightings, so it draws no conclusion about the rest. */
function showSelection(shared) {
  const { hits, redacted, removed_hits: removed } = shared;
  const hidden = redacted ? " Everyone else in the pictures is hidden." : "";
  const gone = removed ? ` ${count(removed, "more has", "more have")} since been withdrawn.` : "";
  say(find("#verdict"), count(hits.length, "shared sighting"));
  say(find("#verdict-detail"), `The sender chose these, and there may be others.${hidden}${gone}`);
  say(find("#tally"), tally(countHits(shared)));
  find("#search-progress").hidden = find("#waiting").hidden = true;
  cards.show(hits);
}

/** @param {Shared} shared */
function showShared(shared) {
  setPageZone(shared.time_zone);
  const dates = "filters" in shared && filterSummary(shared.filters, shared.time_zone);
  const until = `This link works until ${clockTime(shared.expires)}`;
  say(find("#shared-facts"), joined(dates, until, `Times are in ${shared.time_zone}`));
  if ("coverage" in shared && !shared.is_selection) showFindings(shared, cards);
  else showSelection(shared);
  if ("coverage" in shared) showCoverage(shared);
  return RECHECK_MS;
}

function showEnded() {
  find("dialog#sighting").close();
  find("#shared-facts").hidden = true;
  find(".findings").remove();
  find("#ended").hidden = false;
}

poll(`shared/${dataOf("token")}/`, showShared, {
  onRefusal: (error) =>
    error.status === 404 ? showEnded() : say(find("#page-error"), error.message),
});
