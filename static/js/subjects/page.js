/** A subject's page: where it has been, what conflicts with that, and how to find more. */

import { ExportDialog } from "../exports/dialog.js";
import { openShares } from "../results/share-dialog.js";
import { attempt, get, ROOT, send } from "../shared/api.js";
import { askToDelete } from "../shared/deleting.js";
import { dataOf, find, say } from "../shared/dom.js";
import { count, joined } from "../shared/format.js";
import { leaveFor } from "../shared/leaving.js";
import { outbox } from "../shared/outbox.js";
import { Poller } from "../shared/polling.js";
import { pollInterval, showChecks } from "./checks.js";
import { Chronology } from "./chronology.js";
import { showConflicts } from "./conflicts.js";
import { Details } from "./details.js";
import { Playlist } from "./playlist.js";
import { openMerge, openSplit } from "./regrouping.js";

/** @import { ChronologyEntry, Subject } from "#api" */

const AT_ONCE = 1000;
const MOST_CONFLICTS = 20;

const id = dataOf("subject");
const address = /** @type {const} */ (`subjects/${id}/`);
const poller = new Poller();
const details = new Details(id, follow);
const playlist = new Playlist((entry) => chronology.focus(entry));
const chronology = new Chronology(id, {
  play: (entry) => playlist.play(chronology.entries, entry),
  search: (side, entry) => search({ [side]: entry.id, minutes: find("select#minutes").value }),
});
const exhibit = new ExportDialog({
  origin: { subject: id },
  hits: () => chronology.entries,
  catchUp: () => outbox.flush(),
});
/** @type {?Subject} */
let shown = null;
let latestLoad = 0;

/** @param {string[]} searches Their ids. */
const offersPage = (searches) => `offers/?${searches.map((each) => `search=${each}`).join("&")}`;

/** @param {object} fields With none, the whole case is searched. */
function search(fields) {
  const start = async () => {
    await outbox.flush(); // or it would not know of the last verdicts
    const searches = await send("POST", `${address}searches/`, fields);
    return offersPage(searches.map((each) => each.id));
  };
  attempt(() => leaveFor(start));
}

async function allEntries() {
  /** @type {ChronologyEntry[]} */
  const entries = [];
  for (let page = 1; ; page++) {
    const { results, next } = await get(`${address}chronology/?page=${page}&page_size=${AT_ONCE}`);
    entries.push(...results);
    if (!next) return entries;
  }
}

/** @param {Subject} subject */
async function showSightings(subject) {
  const thisLoad = ++latestLoad;
  const [entries, conflicts] = await Promise.all([
    allEntries(),
    get(`${address}conflicts/?page_size=${MOST_CONFLICTS}`),
  ]);
  if (thisLoad !== latestLoad) return;
  chronology.show(entries);
  find("button#play-all").disabled = find("button#exhibit").disabled = !entries.length;
  find("button#share").disabled = false;
  const cameras = new Set(entries.map(({ camera, source }) => camera || source)).size;
  const where = cameras ? ` on ${count(cameras, "camera")}` : "";
  const sightings = count(entries.length, "confirmed sighting") + where;
  say(find("#subject-facts"), joined(subject.reference, sightings));
  say(find("#conflict-count"), conflicts.count ? count(conflicts.count, "conflict") : "", "error");
  showConflicts(conflicts.results, {
    merge: (other) => openMerge(subject, other),
    allowOverlap: (pair) =>
      details.save({ overlapping_cameras: [...subject.overlapping_cameras, pair] }),
  });
}

/** @param {Subject} subject A short chronology must not pass for all that was found. */
function offerFirstFound({ first_found: found, views }) {
  const waiting = `${count(found.count, "sighting")} that nobody has judged, ${found.likely} likely`;
  say(find("#first-found span"), `The first search of the case found ${waiting}.`);
  find("#first-found a").href = offersPage(views.map((view) => view.search));
  find("#first-found").hidden = !found.count;
}

/** @param {Subject} subject */
function showSubject(subject) {
  const { name, inbox } = (shown = subject);
  say(find("#subject-name"), name);
  say(find("#open-inbox .badge"), String(inbox.count), inbox.likely ? "good" : "");
  find("#open-inbox").hidden = !inbox.count && !inbox.weak;
  offerFirstFound(subject);
  details.show(subject);
  showChecks(subject, follow);
  showSightings(subject).catch((/** @type {Error} */ error) =>
    say(find("#page-error"), error.message),
  );
  return pollInterval(subject) + 20 * subject.sighting_count;
}

function follow() {
  poller.start(address, showSubject);
}

outbox.onChange = (_path, answer) => {
  const causes = [...new Set(outbox.failures.values())];
  say(find("#unsaved"), causes.length ? `A change is not saved. ${causes.join(" ")}` : "");
  if (answer) follow();
};
// A field is saved when it loses the focus.
addEventListener("pagehide", () => /** @type {?HTMLElement} */ (document.activeElement)?.blur());
find("#play-all").onclick = () => playlist.play(chronology.entries);
find("#exhibit").onclick = () =>
  attempt(async () => {
    await outbox.flush();
    const subject = await get(address);
    await showSightings(subject);
    await exhibit.open([{ id: subject.case }], { reference: subject.reference });
  });
find("#find-more").onclick = () => search({});
find("#open-inbox").onclick = () => location.assign("inbox/");
find("#merge").onclick = () => shown && openMerge(shown);
find("#share").onclick = () => openShares(address, { Confirmed: chronology.entries });
find("#delete-subject").onclick = () =>
  attempt(async () => {
    if (await askToDelete(address, "Delete this subject?")) location.replace(`${ROOT}subjects/`);
  });
find("#split").onclick = () => shown && openSplit(shown, chronology.entries);
follow();
