/** The read-only page for someone who has a link and no account. */

import { find, say } from "../shared/dom.js";
import { clockTime, joined, setPageZone } from "../shared/format.js";
import { poll } from "../shared/polling.js";
import { showFindings } from "./findings.js";
import { filterSummary } from "./wording.js";

/** A page left open must not go on showing a link that has ended. */
const RECHECK_MS = 60_000;

/** @param {import("../shared/types.js").Search & {expires: string}} search */
function showShared(search) {
  setPageZone(search.time_zone);
  const dates = filterSummary(search.filters, search.time_zone);
  const until = `This link works until ${clockTime(search.expires)}`;
  say(find("#shared-facts"), joined(dates, until, `Times are in ${search.time_zone}`));
  showFindings(search);
  return RECHECK_MS;
}

function showEnded() {
  find("#sighting").close();
  find("#shared-facts").hidden = true;
  find(".findings").remove();
  find("#ended").hidden = false;
}

poll(`shared/${find("#main").dataset.token}/`, showShared, {
  onRefusal: (error) =>
    error.status === 404 ? showEnded() : say(find("#page-error"), error.message),
});
