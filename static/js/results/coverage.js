/** The strip that says what a search covered, and the table of its sources. */

import { attempt, get, send } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { samplingRate } from "../shared/format.js";
import { amount, coverageFacts } from "./wording.js";

const ROWS_AT_ONCE = 200;
const STATES = {
  unavailable: ["Not searched", "warning"],
  partial: ["Partly searched", "warning"],
  excluded: ["Excluded", ""],
  searched: ["Searched", "good"],
};

/**
 * @param {import("../shared/types.js").CoveredSource} source
 * @param {string} profile The search's.
 */
function sourceRow(source, profile) {
  const row = fromTemplate("#covered-source");
  const slots = slotsOf(row);
  const searched = amount(source.seconds_searched, source.stills_searched);
  const rate = source.kind === "stills" ? "every still" : samplingRate(source.samples_per_second);
  const hasGaps = source.state === "searched" && source.damaged;
  const [state, tone] = hasGaps ? ["Searched, with gaps", "warning"] : STATES[source.state];
  say(slots.name, source.name);
  say(slots.camera, source.camera);
  say(slots.state, state, tone);
  say(slots.reason, source.reason);
  say(slots.amount, searched || "–");
  say(slots.rate, searched ? rate : "–");
  slots.reindex.hidden = !source.needs_indexing || source.deleted;
  slots.reindex.onclick = async () => {
    const reindex = () => send("POST", `videos/${source.video}/reindex/`, { profile });
    if (!(await attempt(reindex, find("#coverage-dialog [data-slot=error]")))) return;
    slots.reindex.hidden = true;
    say(slots.queued, "Queued. Search again when the library shows it as ready.");
  };
  return row;
}

/** @param {import("../shared/types.js").Search} search */
export function openSources({ id, profile }) {
  const dialog = find("#coverage-dialog");
  const { rows, more, error } = slotsOf(dialog);
  let next = `searches/${id}/sources/?page_size=${ROWS_AT_ONCE}`;
  more.onclick = async () => {
    say(more, "Loading…");
    more.disabled = true;
    await attempt(async () => {
      const page = await get(next);
      rows.append(...page.results.map((/** @type {any} */ row) => sourceRow(row, profile)));
      next = page.next;
    }, error);
    more.disabled = false;
    say(more, next && "Show more");
  };
  rows.replaceChildren();
  dialog.showModal();
  more.onclick();
}

/** @param {import("../shared/types.js").Search} search */
export function showCoverage(search) {
  const { status, coverage } = search;
  const pending =
    status === "failed"
      ? ["Nothing counts as searched", "warning"]
      : ["Coverage is given when the search ends", "busy"];
  const facts = status === "done" ? coverageFacts(coverage) : [pending];
  if (search.profile !== find("#coverage").dataset.defaultProfile) {
    facts.push([`Used the “${search.profile}” profile, not the default`, "warning"]);
  }
  find("#coverage ul").replaceChildren(
    ...facts.map(([text, tone]) => {
      const item = document.createElement("li");
      say(item, text, tone);
      return item;
    }),
  );
  find("#coverage").hidden = false;
}
