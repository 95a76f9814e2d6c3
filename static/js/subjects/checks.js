/** How much of the case a subject has been checked against, in the server's words. */

import { attempt, get, send } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { showFacts } from "../shared/facts.js";

/** @import { CheckState, Subject } from "#api" */

const MOST_ROWS = 1000;
/** @type {Record<CheckState, [string, string]>} */
const STATES = {
  checked: ["Checked", "good"],
  partial: ["Checked in part", "warning"],
  waiting: ["Still to be checked", "busy"],
  unchecked: ["Not checked", "warning"],
};

/** @param {Subject} subject How long to wait before asking again. A large case costs more. */
export function pollInterval({ coverage, views }) {
  const isBusy = coverage.waiting || views.some(({ status }) => status === "queued");
  return (isBusy ? 1500 : 4000) + 5 * coverage.total;
}

/** @param {string} id The subject's. */
async function openSources(id) {
  const dialog = find("dialog#checks-dialog");
  const { rows, more, error } = slotsOf(dialog);
  rows.replaceChildren();
  dialog.showModal();
  await attempt(async () => {
    const { results, count } = await get(`subjects/${id}/sources/?page_size=${MOST_ROWS}`);
    const checks = results.map((check) => ({ ...check, id: check.video }));
    showList(rows, checks, "#checked-source", (row, check) => {
      const slots = slotsOf(row);
      say(slots.name, check.name);
      say(slots.camera, check.camera);
      say(slots.state, ...STATES[check.state]);
      say(slots.reason, check.reason);
    });
    say(more, count > MOST_ROWS ? `The first ${MOST_ROWS} of ${count}, gaps first.` : "");
  }, error);
}

/**
 * @param {Subject} subject
 * @param {() => void} refresh
 */
export function showChecks({ id, coverage }, refresh) {
  const slots = slotsOf(find("#checks"));
  showFacts(slots.facts, coverage.facts);
  slots.sources.hidden = !coverage.total;
  slots.sources.onclick = () => openSources(id);
  slots.check.hidden = !coverage.unchecked && !coverage.partial;
  slots.check.onclick = async () => {
    if (!(await attempt(() => send("POST", `subjects/${id}/check/`)))) return;
    refresh();
    openSources(id);
  };
}
