/** The strip that says what a search covered, and the table of sources, in the server's words. */

import { attempt, get, send } from "../shared/api.js";
import { find, findOptional, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { showFacts } from "../shared/facts.js";
import { startSearch } from "../shared/search-form.js";

/** @import { SearchResult, SourceCoverage } from "#api" */
/** @import { ShownSearch } from "./wording.js" */

const ROWS_AT_ONCE = 200;

/**
 * @param {SourceCoverage} source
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

/** @param {SearchResult} search */
export function openSources({ id, profile }) {
  const dialog = find("dialog#coverage-dialog");
  const { rows, more, error } = slotsOf(dialog, { more: "button" });
  let next = 1;
  const showMore = async () => {
    say(more, "Loading…");
    more.disabled = true;
    await attempt(async () => {
      const page = await get(`searches/${id}/sources/?page=${next}&page_size=${ROWS_AT_ONCE}`);
      rows.append(...page.results.map((row) => sourceRow(row, profile)));
      next = page.next ? next + 1 : 0;
    }, error);
    more.disabled = false;
    say(more, next ? "Show more" : "");
  };
  more.onclick = showMore;
  rows.replaceChildren();
  dialog.showModal();
  showMore();
}

/** @param {ShownSearch} search */
function offerRepeat({ id, coverage, query }) {
  const button = findOptional("button#repeat-search");
  if (!button || !id || !query) return; // a shared link cannot search
  button.hidden = !coverage.stale || !query.image;
  const hasNew = coverage.added || coverage.now_searchable;
  say(find("span", button), hasNew ? "Search the new footage" : "Repeat the search");
  button.onclick = async () => {
    button.disabled = true;
    await attempt(() => startSearch({ repeat: id }));
    button.disabled = false;
  };
}

/** @param {ShownSearch} search */
export function showCoverage(search) {
  showFacts(find("#coverage ul"), search.coverage.facts);
  offerRepeat(search);
  find("#coverage").hidden = false;
}
