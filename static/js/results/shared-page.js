/** The read-only page for someone who has a link and no account. */

import { dataOf, find, say } from "../shared/dom.js";
import { clockTime, joined, setPageZone } from "../shared/format.js";
import { poll } from "../shared/polling.js";
import { Cards } from "./cards.js";
import { showFindings } from "./findings.js";
import { filterSummary } from "./wording.js";

/** @import { SharedSearch } from "#api" */

/** A page left open must not go on showing a link that has ended. */
const RECHECK_MS = 60_000;

const cards = new Cards();

/** @param {SharedSearch} search */
function showShared(search) {
  setPageZone(search.time_zone);
  const dates = filterSummary(search.filters, search.time_zone);
  const until = `This link works until ${clockTime(search.expires)}`;
  say(find("#shared-facts"), joined(dates, until, `Times are in ${search.time_zone}`));
  showFindings(search, cards);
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
