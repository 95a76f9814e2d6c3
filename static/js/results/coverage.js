/** The strip that says what a search covered, and the table of its sources. The server words both. */

import { attempt, get, send } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { startSearch } from "../shared/search-form.js";

const ROWS_AT_ONCE = 200;

/**
 * @param {import("../shared/types.js").CoveredSource} source
 * @param {string} profile The search's.
 */
function sourceRow(source, profile) {
  const row = fromTemplate("#covered-source");
  const slots = slotsOf(row);
  const { words } = source;
  say(slots.name, source.name);
  say(slots.camera, source.camera);
  say(slots.state, words.state, words.tone);
  say(slots.reason, words.remark);
  say(slots.amount, words.searched || "–");
  say(slots.rate, words.sampling || "–");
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
function offerRepeat({ id, coverage, query }) {
  const button = find("#repeat-search");
  if (!button) return; // a shared link cannot search
  button.hidden = !coverage.stale || !query.image;
  const hasNew = coverage.added || coverage.now_searchable;
  say(find("span", button), hasNew ? "Search the new footage" : "Repeat the search");
  button.onclick = async () => {
    button.disabled = true;
    await attempt(() => startSearch({ repeat: id }));
    button.disabled = false;
  };
}

/** @param {import("../shared/types.js").Search} search */
export function showCoverage(search) {
  find("#coverage ul").replaceChildren(
    ...search.coverage.facts.map(({ text, tone }) => {
      const item = document.createElement("li");
      say(item, text, tone);
      return item;
    }),
  );
  offerRepeat(search);
  find("#coverage").hidden = false;
}
