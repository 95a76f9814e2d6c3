/** A member's results page: follows a search while it runs, then offers all that comes after. */

import { ExportDialog } from "../exports/dialog.js";
import { attempt, framePage, ROOT } from "../shared/api.js";
import { copyText } from "../shared/clipboard.js";
import { askToDelete } from "../shared/deleting.js";
import { dataOf, find, findAll, say, showImage, slotsOf } from "../shared/dom.js";
import { clockTime, joined } from "../shared/format.js";
import { Poller } from "../shared/polling.js";
import { SearchForm, startSearch } from "../shared/search-form.js";
import { isRunning } from "../shared/status.js";
import { offerStopping } from "../shared/stopping.js";
import { showViews } from "../shared/views.js";
import { offerSearchToSubject } from "../subjects/from-results.js";
import { clamp } from "../viewer/geometry.js";
import { connectSightingActions } from "./actions.js";
import { Cards } from "./cards.js";
import { openSources } from "./coverage.js";
import { showFindings, showHeadline } from "./findings.js";
import { offerNaming } from "./naming.js";
import { Review } from "./review.js";
import { groupsOfSearch, openShares } from "./share-dialog.js";
import { Timeline } from "./timeline.js";
import { advice, countHits, otherKind, tally, viewsSummary } from "./wording.js";

/** @import { Hit, Query, SearchResult } from "#api" */

const HIGHEST_LIMIT = Number(find("#more").dataset.highestLimit);
const id = dataOf("search");
const seenBefore = Number(location.hash.match(/^#after-(\d+)$/)?.[1] ?? -1);
/** @type {Cards<Hit>} */
const cards = new Cards();
const form = new SearchForm(() => ({ search: id }));
const timeline = new Timeline(form, cards);
const review = new Review(`searches/${id}/`, cards, () => {
  showHeadline(shown);
  offerRefinement();
  timeline.draw();
  exhibit.refresh();
});
const exhibit = new ExportDialog({
  origin: { search: id },
  hits: () => cards.hits,
  catchUp: () => review.catchUp(),
  rankOf: (hit) => cards.rankOf(hit),
});
const stopping = { cancel: find("button#cancel-search"), retry: find("button#retry-search") };
const poller = new Poller();
/** @type {SearchResult} */
let shown;
/** @type {ReturnType<SearchForm["read"]>} Its filters, before any change in the form. */
let asSearched;

/** @param {Query} query The worker may decide what it is, and give it views, as the search runs. */
function showSubject(query) {
  const { kind, change } = slotsOf(find("#subject"));
  const other = otherKind(query);
  find("#subject").hidden = !other && ["auto", "pattern"].includes(query.as);
  say(kind, `Searching for a ${query.as}`);
  say(change, other && `Make it a ${other}`);

  const hasViews = query.views.length > 1;
  showViews(find("#query-views .views"), hasViews ? query.views : []);
  say(find("#query-views p"), viewsSummary(query));
  find("#query-views").hidden = !hasViews;
  find("#query-box").hidden = hasViews;
}

/** @param {SearchResult} search */
function showQuery(search) {
  const { query, created, created_by: author, examples, refines } = search;
  for (const image of findAll("img[data-query-crop]")) showImage(image, query.crop);
  const gone = !query.image && "Its footage has been deleted";
  say(find("#query-facts"), joined(author && `By ${author}`, clockTime(created), gone));
  const taught = tally(examples);
  say(find("#refinement span"), `Refined with ${taught}.`);
  find("#refinement").hidden = !taught;
  find("#refinement a").hidden = !refines;
  find("#refinement a").href = `${ROOT}searches/${refines}/`;
  const editor = query.video ? `${framePage(query)}&` : `${ROOT}picture/?`;
  find("a#edit-query").href = `${editor}search=${id}`;
  find("button#search").disabled = !query.image;
  find("#edit-query").hidden = !query.image || Boolean(query.own_frames);
  find("#open-track").hidden = !query.track;
  if (query.track) find("a#open-track").href = query.track.page;

  offerNaming(search);
  form.write(search);
  asSearched = form.read();
  form.element.addEventListener("input", () => {
    find("#filters-changed").hidden = JSON.stringify(form.read()) === JSON.stringify(asSearched);
  });
}

function offerRefinement() {
  const { confirmed, rejected } = countHits(shown);
  find("#refine").hidden = !(confirmed + rejected) || find("button#search").disabled;
}

/** @param {SearchResult} search A longer list is a further search, opened where this ends. */
function offerMore({ more, limit, query }) {
  const canGrow = limit < HIGHEST_LIMIT && Boolean(query.image);
  find("#more").hidden = !more;
  find("#load-more").hidden = !canGrow;
  find("#no-more").hidden = canGrow;
  cards.reveal(seenBefore);
}

/** @param {SearchResult} search */
function showSearch(search) {
  if (!shown) showQuery(search);
  shown = search;
  showSubject(search.query);
  showFindings(search, cards);
  offerStopping(stopping, `searches/${id}/`, search, follow);
  say(find("#not-searched-advice"), advice(search));
  // Most searches end within a second, so look often at first and less as time passes.
  if (isRunning(search)) return clamp(performance.now() / 10, 50, 1000);
  if (search.status !== "done") return null;

  review.allow();
  offerRefinement();
  offerMore(search);
  find("button#share").disabled = false;
  find("button#exhibit").disabled = !search.hits.length;
  find("#by-source").onclick = () => openSources(search);
  find("#by-source").hidden = !search.coverage.total;
  attempt(() => timeline.show(search));
  return null;
}

function follow() {
  poller.start(`searches/${id}/`, showSearch);
}

/**
 * Run a button's action, never twice at a time.
 * @param {string} selector
 * @param {() => unknown} action
 * @param {string} [notice] Where a refusal goes.
 */
function onPress(selector, action, notice = "#search-error") {
  let busy = false;
  find(selector).addEventListener("click", async () => {
    if (busy) return;
    busy = true;
    await attempt(async () => action(), find(notice));
    busy = false;
  });
}

onPress("#refine", () => {
  if (!form.element.reportValidity()) return;
  // The server keeps any filter that is not sent, so those that were cleared are sent blank.
  const { exclude, ...fields } = form.read();
  const blank = { from: "", to: "", day_from: "", day_to: "" };
  return startSearch({ refine: id, ...blank, ...fields, exclude: exclude.length ? exclude : "" });
});
onPress(
  "#subject button",
  () => startSearch({ repeat: id, as: otherKind(shown.query) ?? "auto" }),
  "#page-error",
);
onPress("#exhibit", () => exhibit.open(shown.cases));
onPress(
  "#load-more",
  () => {
    const limit = Math.min(shown.limit * 10, HIGHEST_LIMIT);
    return startSearch({ repeat: id, limit }, `#after-${shown.limit}`);
  },
  "#page-error",
);
connectSightingActions(cards, () => asSearched);
offerSearchToSubject(id, cards);
find("#share").addEventListener("click", () => {
  const groups = groupsOfSearch(cards.hits, review.bulk.selection.hits, cards.shown);
  openShares(`searches/${id}/`, groups);
});
onPress(
  "#delete-search",
  async () => {
    const isDeleted = await askToDelete(`searches/${id}/`, "Delete this search?");
    if (isDeleted) location.replace(`${ROOT}searches/`);
  },
  "#page-error",
);
for (const button of findAll("[data-copy-link]")) {
  button.addEventListener("click", () => {
    copyText(location.href, button);
    for (const notice of findAll("[data-link-readers]")) say(notice, notice.dataset.linkReaders);
  });
}
follow();
