/** Sightings that may be of a subject, and that nobody has judged: its inbox, or its searches'. */

import { connectSightingActions } from "../results/actions.js";
import { Cards } from "../results/cards.js";
import { Review } from "../results/review.js";
import {
  countHits,
  filterSummary,
  sourcesOpened,
  tally,
  verdict,
  verdictDetail,
} from "../results/wording.js";
import { attempt, get } from "../shared/api.js";
import { copyText } from "../shared/clipboard.js";
import { dataOf, find, findAll, say, showImage } from "../shared/dom.js";
import { showFacts } from "../shared/facts.js";
import { count, joined } from "../shared/format.js";
import { Poller, poll } from "../shared/polling.js";
import { isRunning } from "../shared/status.js";
import { pollInterval, showChecks } from "./checks.js";
import { offerSightingToSubject } from "./from-results.js";
import { refreshInboxCount } from "./inbox-count.js";

/** @import { Hit, OfferedHit, SearchResult, Subject } from "#api" */

const AT_ONCE = 1000;
const SEARCH_POLL_MS = 300;

const address = /** @type {const} */ (`subjects/${dataOf("subject")}/`);
const searchIds = new URLSearchParams(location.search).getAll("search");
const isInbox = Boolean(dataOf("inbox"));
/** @type {Cards<Hit>} */
const cards = new Cards();
const review = new Review(address, cards, showHeadline);
const poller = new Poller();
/** @type {?OfferedHit[]} Judged ones stay until the page is left, so a verdict can be undone. */
let hits = null;
/** @type {SearchResult[]} */
let searches = [];
/** How many the server has to offer, on this page or not. */
let offered = 0;
let countTimer = 0;

const unjudged = () => (hits ?? []).filter((hit) => !hit.verdict).length;

/** @returns {[[string, string], string]} The headline with its tone, and what to say under it. */
function outcome() {
  // Of a search for each view, the one that vouches for least speaks for all.
  const doubt = (/** @type {SearchResult} */ { status, coverage }) =>
    4 * Number(status !== "done") +
    2 * Number(!sourcesOpened(coverage)) +
    Number(Boolean(coverage.caveat));
  const [worst] = [...searches].sort((a, b) => doubt(b) - doubt(a));
  const all = { ...worst, hits: hits ?? [], more: searches.some(({ more }) => more) };
  if (worst && doubt(worst) > 1) return [verdict(all), verdictDetail(all)];
  const { likely, possible, weak } = countHits(all);
  const none = weak ? "Only weaker matches are left" : "Nothing is left to judge";
  const text = likely + possible ? `${likely} likely and ${possible} possible to review` : none;
  return [[text, ""], worst ? verdictDetail({ ...all, hits: [] }) : ""];
}

function showHeadline() {
  if (!hits) return;
  const [headline, detail] = outcome();
  say(find("#verdict"), ...headline);
  say(find("#verdict-detail"), detail);
  say(find("#tally"), tally(countHits({ hits })));
  find("#no-offers").hidden = hits.length > 0;
  clearTimeout(countTimer);
  countTimer = setTimeout(refreshInboxCount, 300);
}

/** Cards come only when asked for, or they would move under the reviewer's keys. */
function offerMore() {
  const more = offered - unjudged();
  say(find("#load-offers"), more > 0 ? `Show ${count(more, "more sighting")}` : "");
}

async function load() {
  const asked = new URLSearchParams(searchIds.map((id) => ["search", id]));
  const list = isInbox ? "inbox" : "offers";
  const page = await get(`${address}${list}/?${asked}&page_size=${AT_ONCE}`);
  const known = new Set(hits?.map(({ id }) => id));
  if (!hits) review.allow();
  hits = [...(hits ?? []), ...page.results.filter(({ id }) => !known.has(id))];
  offered = page.count;
  cards.show(hits);
  showHeadline();
  offerMore();
}

/** @param {Subject} subject */
function showInbox(subject) {
  showChecks(subject, followInbox);
  offered = subject.inbox.count + subject.inbox.weak;
  if (!hits || (offered && !hits.length)) attempt(load);
  else offerMore();
  return pollInterval(subject);
}

function followInbox() {
  poller.start(address, showInbox);
}

async function followSearches() {
  const progress = find("progress#search-progress");
  progress.hidden = false;
  for (const id of searchIds) {
    await poll(`searches/${encodeURIComponent(id)}/`, (search) => {
      progress.value = (searches.length + search.progress) / searchIds.length;
      if (isRunning(search)) return SEARCH_POLL_MS;
      searches = [...searches, search];
      return null;
    });
  }
  progress.hidden = true;
  if (searches.length < searchIds.length) return;
  const [first] = searches;
  const purpose = first?.name.split(" · ").at(-1);
  if (first) say(find("#asked"), joined(purpose, filterSummary(first.filters, first.time_zone)));
  const facts = searches.flatMap(({ coverage }) => coverage.facts);
  showFacts(find("#offer-coverage"), [...new Map(facts.map((each) => [each.text, each])).values()]);
  await attempt(load);
}

cards.viewer.whenShown(() => {
  const hit = hits?.find(({ id }) => id === cards.viewer.hit?.id);
  for (const image of findAll("img[data-query-crop]")) showImage(image, hit?.query_crop ?? null);
});
connectSightingActions(cards, () => ({ case: document.body.dataset.case ?? "" }));
offerSightingToSubject(cards);
find("#load-offers").onclick = () => attempt(load);
for (const button of findAll("[data-copy-link]")) {
  button.addEventListener("click", () => copyText(location.href, button));
}
if (isInbox) followInbox();
else followSearches();
