/** The strip that says what a search covered, and the table of its sources. */

import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { samplingRate } from "../shared/format.js";
import { amount, coverageFacts } from "./wording.js";

/** The table lists them in this order, so that gaps come first. */
const STATES = {
  unavailable: ["Not searched", "warning"],
  partial: ["Partly searched", "warning"],
  excluded: ["Excluded", ""],
  searched: ["Searched", "good"],
};

/** @param {import("../shared/types.js").CoveredSource} source */
function sourceRow(source) {
  const row = fromTemplate("#covered-source");
  const slots = slotsOf(row);
  const searched = amount(source.seconds_searched, source.stills_searched);
  const rate = source.kind === "stills" ? "every still" : samplingRate(source.samples_per_second);
  const [state, tone] = STATES[source.state];
  say(slots.name, source.name);
  say(slots.camera, source.camera);
  say(slots.state, state, tone);
  say(slots.reason, source.reason);
  say(slots.amount, searched || "–");
  say(slots.rate, searched ? rate : "–");
  return row;
}

/** @param {import("../shared/types.js").Search} search */
export function showCoverage({ status, coverage }) {
  const slots = slotsOf(find("#coverage"));
  const pending =
    status === "failed"
      ? ["Nothing counts as searched", "warning"]
      : ["Coverage is given when the search ends", "busy"];
  const facts = status === "done" ? coverageFacts(coverage) : [pending];
  slots.facts.replaceChildren(
    ...facts.map(([text, tone]) => {
      const item = document.createElement("li");
      say(item, text, tone);
      return item;
    }),
  );
  find("#coverage").hidden = false;
  slots.open.hidden = !coverage.sources.length;
  slots.open.onclick = () => {
    const sources = Object.keys(STATES).flatMap((state) =>
      coverage.sources.filter((source) => source.state === state),
    );
    find("#coverage-dialog tbody").replaceChildren(...sources.map(sourceRow));
    find("#coverage-dialog").showModal();
  };
}
