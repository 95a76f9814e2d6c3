/** The strip that says what a search covered, and the table of its sources. */

import { attempt, get, send } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count, duration, samplingRate } from "../shared/format.js";
import { sourcesOpened } from "./wording.js";

/** @typedef {import("../shared/types.js").Coverage} Coverage */

const ROWS_AT_ONCE = 200;
const STATES = {
  unavailable: ["Not searched", "warning"],
  partial: ["Partly searched", "warning"],
  excluded: ["Excluded", ""],
  searched: ["Searched", "good"],
};

/**
 * @param {number} seconds
 * @param {number} stills
 * @returns {string} Such as "2 h 5 min and 40 stills", or "" for none.
 */
function amount(seconds, stills) {
  return [seconds && duration(seconds), stills && count(stills, "still")]
    .filter(Boolean)
    .join(" and ");
}

/**
 * @param {string} footage An amount, which is empty when its length is not known yet.
 * @param {unknown[]} sources Where it lies. Empty ones are left out.
 */
function extent(footage, ...sources) {
  const where = sources.filter(Boolean).join(" and ");
  return footage && where ? `${footage}, including ${where}` : footage || where;
}

/**
 * @param {Coverage} coverage Of a finished search.
 * @returns {[string, string][]} Each fact and its tone.
 */
function coverageFacts(coverage) {
  const { total, excluded, unavailable, partial, undated, damaged, unmeasured } = coverage;
  const { retimed, reshaped } = coverage;
  const searched = amount(coverage.seconds_searched, coverage.stills_searched);
  const leftOut = amount(coverage.seconds_excluded, coverage.stills_excluded);
  const missed = amount(coverage.seconds_unavailable, coverage.stills_unavailable);
  const opened = `${sourcesOpened(coverage)} of ${count(total, "source")}`;
  const sampling = coverage.samples_per_second.map(samplingRate).join(" or ");

  // Footage that could not be read, or has not been yet, is of unknown length.
  const gaps = extent(
    missed && unmeasured ? `at least ${missed}` : missed,
    unavailable > partial && count(unavailable - partial, "whole source"),
    partial && `part of ${count(partial, "source")}`,
  );
  const exclusions = extent(leftOut, excluded && count(excluded, "whole source"));
  /** @type {[unknown, string, string][]} */
  const facts = [
    [true, `Searched ${searched ? `${searched} in ` : ""}${opened}`, searched && "good"],
    [true, exclusions ? `Excluded: ${exclusions}` : "Nothing excluded", ""],
    [gaps, `Not searched: ${gaps}`, "warning"],
    [damaged, `${count(damaged, "source")} with unreadable frames`, "warning"],
    [retimed, `Clock or frame rate changed since on ${count(retimed, "source")}: search again`, "warning"],
    [reshaped, `Shape corrected since on ${count(reshaped, "source")}: search again`, "warning"],
    [undated, `${count(undated, "undated source")} searched whatever the dates`, ""],
    [sampling, `Sampled at ${sampling}`, ""],
  ];
  return facts.filter(([applies]) => applies).map(([, text, tone]) => [text, tone]);
}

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
