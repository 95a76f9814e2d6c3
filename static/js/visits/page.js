/** The page of people and vehicles. Its address holds the filters, the typed line and the page. */

import { attempt, get } from "../shared/api.js";
import { find, findOptional, say, slotsOf } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { Poller } from "../shared/polling.js";
import { pageCase } from "../shared/search-scope.js";
import { bindKeys } from "../shared/shortcuts.js";
import { VisitCards } from "./cards.js";
import { showCaveats } from "./caveats.js";
import { FilterForm } from "./filter-form.js";

/** @import { BrowsedVisits } from "#api" */

const PAGE_SIZE = 48;
/** While there is nothing to look at, and footage is still to be indexed. */
const WAITING_POLL_MS = 4000;
const INCOMPLETE = ["not_ready", "partly_ready", "no_attributes"];

const casePath = /** @type {const} */ (`cases/${pageCase()}/`);
const [listed, line] = [find("#listed"), find("input#line")];
const pager = slotsOf(find("#pager"), { previous: "button", next: "button" });
const cards = new VisitCards(listed);
const form = new FilterForm();
const poller = new Poller();
/** The names of the filters that the typed line filled in, which the next line replaces. */
let filled = /** @type {string[]} */ ([]);

const address = () => new URLSearchParams(location.search);
const pageNumber = () => Number(address().get("page")) || 1;

/**
 * @param {Record<string, string>} changes An empty value removes its parameter.
 * @param {"pushState" | "replaceState"} [how]
 */
function go(changes, how = "pushState") {
  const wanted = address();
  for (const [name, value] of Object.entries({ case: String(pageCase()), page: "", ...changes })) {
    if (value) wanted.set(name, value);
    else wanted.delete(name);
  }
  if (`${wanted}` !== `${address()}`) history[how](null, "", `?${wanted}`);
  load();
}

function load() {
  listed.setAttribute("aria-busy", "true");
  poller.start(`${casePath}visits/?${address()}&page_size=${PAGE_SIZE}`, show, (error) => {
    if (error.status === 404 && address().has("page")) return go({}, "replaceState");
    show({ count: 0, next: null, previous: null, results: [], clear: null, caveats: [] });
    say(find("#outcome"), "");
    say(find("#filter-error"), error.message);
  });
}

/** @param {BrowsedVisits} answer */
function outcome({ count: total, clear, caveats }) {
  const soFar = caveats.some(({ reason }) => INCOMPLETE.includes(reason)) ? " so far" : "";
  if (!total) return `No visit was found${soFar && " in what is indexed so far"}.`;
  if (clear === null) return `${count(total, "visit")}, by time.`;
  const first = clear ? count(clear, "clear match", "clear matches") : "No clear match";
  return `${first}${soFar} among ${count(total, "visit")}. Poor light can hide others.`;
}

/** @param {BrowsedVisits} answer */
function show(answer) {
  const { count: total, clear, results, next, previous, caveats } = answer;
  const before = (pageNumber() - 1) * PAGE_SIZE;
  const cut = clear === null ? results.length : Math.max(clear - before, 0);
  const shown = results.map((visit) => ({ visit }));
  const hadFocus = listed.contains(document.activeElement);
  say(find("#filter-error"), "");
  say(find("#outcome"), outcome(answer));
  showCaveats(caveats);
  cards.show(shown.slice(0, cut), find("#first"));
  cards.show(shown.slice(cut), find("#others"));
  find("#others-title").hidden = cut >= results.length;
  find("#pager").hidden = !next && !previous;
  pager.previous.disabled = !previous;
  pager.next.disabled = !next;
  say(pager.place, `${before + 1}–${before + results.length} of ${count(total, "visit")}`);
  listed.removeAttribute("aria-busy");
  listed.scrollTop = history.state?.scroll ?? 0;
  const card = findOptional(`.card[data-key="${history.state?.card}"] a`, listed);
  if (card || hadFocus) (card ?? findOptional(".card a", listed))?.focus({ preventScroll: true });
  const isWaiting = !total && caveats.some(({ reason }) => reason === "not_ready");
  return isWaiting ? WAITING_POLL_MS : null;
}

/** @returns {Promise<Record<string, string>>} The filters that the line asks for. */
async function readLine() {
  const text = line.value.trim();
  const { filters, unused } = text
    ? await get(`${casePath}visit-filters/?line=${encodeURIComponent(text)}`)
    : { filters: {}, unused: [] };
  const words = unused.map((word) => `“${word}”`).join(", ");
  say(find("#unused"), words && `Not used: ${words}.`);
  filled = Object.keys(filters);
  return filters;
}

function followAddress() {
  form.write(address());
  line.value = address().get("line") ?? "";
  attempt(readLine);
  load();
}

/** @param {string[]} names */
const blank = (names) => Object.fromEntries(names.map((name) => [name, ""]));

find("#line-form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    const [text, earlier] = [line.value.trim(), blank(filled)];
    form.write(new URLSearchParams({ ...form.read(), ...earlier, ...(await readLine()) }));
    go({ ...form.read(), line: text });
  }, find("#filter-error"));
});
form.element.addEventListener("change", ({ target }) => {
  // A date says that it has changed at each digit of its year.
  const isTyping = target instanceof HTMLInputElement && target.type === "date";
  if (isTyping && target.value.startsWith("0")) return;
  if (isTyping ? form.element.checkValidity() : form.element.reportValidity()) go(form.read());
});
find("#clear-filters").addEventListener("click", () => {
  history.pushState(null, "", `?case=${pageCase()}`);
  followAddress();
});
pager.previous.addEventListener("click", () => go({ page: String(pageNumber() - 1) }));
pager.next.addEventListener("click", () => go({ page: String(pageNumber() + 1) }));
// Back from the player or a search comes to the same card.
listed.addEventListener(
  "click",
  ({ target }) => {
    const card = /** @type {Element} */ (target).closest(".card")?.getAttribute("data-key");
    if (card) history.replaceState({ card, scroll: listed.scrollTop }, "");
  },
  { capture: true },
);
addEventListener("popstate", followAddress);
const toFirstCard = () => findOptional(".card a", listed)?.focus();
bindKeys(find("#main"), { "/": () => line.select(), arrowdown: toFirstCard });
line.addEventListener("keydown", ({ key }) => key === "ArrowDown" && toFirstCard());

if (!address().has("case")) {
  // Or a copied link would open in whichever case its reader was last in.
  history.replaceState(
    null,
    "",
    `?${new URLSearchParams([["case", `${pageCase()}`], ...address()])}`,
  );
}
followAddress();
attempt(async () => form.offerCameras((await get(casePath)).cameras));
