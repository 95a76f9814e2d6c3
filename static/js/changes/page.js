/** "When did this change?" The address holds the whole question. */

import { attempt, get, ROOT } from "../shared/api.js";
import { dataOf, find, findAll, say, showList, slotsOf, toggle } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";
import { VisitCards } from "../visits/cards.js";
import { showChange } from "./change.js";
import { gapsSummary, limits, summary, whereUnexamined } from "./wording.js";

/** @import { PlaceChange, Unexamined } from "#api" */

/** The page looks further by itself until it has so many more to show. */
const CHANGES_AT_ONCE = 50;
const FEW_GAPS = 3;

const video = dataOf("video");
const address = new URLSearchParams(location.search);
const cards = new VisitCards(find("#moments"));
const further = find("button#further");
let isWhole = false;

/** All that the pages of one answer have given so far. */
export class Findings {
  /** @type {PlaceChange[]} */
  changes = [];
  /** @type {PlaceChange[]} */
  viewChanges = [];
  /** @type {Unexamined[]} */
  gaps = [];
  examined = 0;
  unrecorded = 0;
  smallest = 0;
  progress = 0;
  hasDetail = false;
  /** @type {?string} The query of the next page. */
  next = `${address}`;

  async readPage() {
    const page = await get(`videos/${video}/changes/?${this.next}`);
    this.changes.push(...page.results);
    this.viewChanges.push(...page.view_changes);
    this.gaps.push(...page.unexamined);
    this.examined += page.seconds_examined;
    this.unrecorded += page.seconds_unrecorded;
    this.smallest = page.smallest_thing;
    this.progress = page.progress;
    this.hasDetail ||= page.has_detail;
    this.next = page.next && `${new URL(page.next).searchParams}`;
  }
}

let found = new Findings();

/**
 * @template T
 * @param {T[]} items They are only ever added to.
 */
const numbered = (items) => items.map((item, id) => ({ id, item }));

function show() {
  say(find("#summary"), summary(found));
  say(find("#limits"), limits(found));
  find("progress#progress").value = found.progress;
  find("#plain").hidden = Boolean(found.next) || !found.examined || found.hasDetail;
  find("#view-changes").hidden = !found.viewChanges.length;
  const lists = { "#changes": found.changes, "#view-changes > ul": found.viewChanges };
  for (const [list, changes] of Object.entries(lists)) {
    showList(find(list), numbered(changes), "#change", (row, { item }) =>
      showChange(row, item, cards, isWhole),
    );
  }
  showGaps(found.gaps);
}

/** @param {Unexamined[]} gaps */
function showGaps(gaps) {
  const details = find("details#unexamined");
  if (details.hidden) details.open = gaps.length <= FEW_GAPS;
  details.hidden = !gaps.length;
  say(find("summary", details), gapsSummary(gaps));
  showList(find("ul", details), numbered(gaps), "#unexamined-row", (row, { item }) => {
    const slots = slotsOf(row, { where: "a" });
    say(slots.where, whereUnexamined(item));
    slots.where.href = `${ROOT}videos/${item.video}/?t=${item.span?.[0] ?? 0}`;
    say(slots.reason, item.reason);
  });
}

async function look() {
  const own = found;
  const shown = () => own.changes.length + own.viewChanges.length;
  const enough = shown() + CHANGES_AT_ONCE;
  let isRefused = false;
  further.hidden = true;
  find("#progress").hidden = false;
  const succeeded = await attempt(async () => {
    while (own === found && own.next && shown() < enough) {
      await own.readPage().catch((error) => {
        isRefused = error.status === 400;
        if (own === found) throw error; // a question that has been replaced may fail unseen
      });
      show();
    }
  }, find("#changes-error"));
  if (own !== found) return;
  if (!succeeded && !own.examined) say(find("#summary"), "");
  find("#progress").hidden = true;
  further.hidden = !own.next || isRefused;
  further.textContent = succeeded ? "Look further" : "Try again";
}

function ask() {
  found = new Findings();
  show();
  look();
}

/** @param {number} way */
function goToChange(way) {
  const rows = findAll("li.change");
  const here = rows.findIndex((row) => row.contains(document.activeElement));
  const row = rows[here < 0 ? 0 : here + way];
  if (!row) return;
  find("a[data-slot=play]", row).focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

for (const select of findAll("#question select")) {
  const value = address.get(select.name);
  const isOffered = [...select.options].some((each) => each.value === value && !each.disabled);
  if (value && isOffered) select.value = value;
  else address.delete(select.name);
  select.addEventListener("change", () => {
    if (select.value) address.set(select.name, select.value);
    else address.delete(select.name);
    history.replaceState(null, "", `?${address}`.replaceAll("%2C", ","));
    ask();
  });
}
find("#whole-picture").addEventListener("click", () => {
  isWhole = toggle(find("#whole-picture"));
  show();
});
further.addEventListener("click", look);
bindKeys(find("#main"), { n: () => goToChange(1), p: () => goToChange(-1) });
const place = `frame=${address.get("frame") ?? 0}&box=${address.get("box") ?? ""}`;
find("a#redraw").href = `${ROOT}videos/${video}/?${place}`;
address.delete("cursor");
ask();
