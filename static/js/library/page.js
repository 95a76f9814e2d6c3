/** The library: the list of footage, its filter, and the ways of adding to it. */

import { attempt, get, send } from "../shared/api.js";
import { correctClock } from "../shared/clock-dialog.js";
import { find, showList, slotsOf } from "../shared/dom.js";
import { acceptDrops, acceptPicks } from "../shared/drop-zone.js";
import { correctFormat } from "../shared/format-dialog.js";
import { PagedList } from "../shared/paged-list.js";
import { pageCase } from "../shared/search-scope.js";
import { bindKeys } from "../shared/shortcuts.js";
import { isRunning } from "../shared/status.js";
import { offerStopping } from "../shared/stopping.js";
import { visitWork } from "../shared/visits.js";
import { askToAdd } from "./add-dialog.js";
import { editCase, makeCase } from "./case-dialog.js";
import { followCase } from "./current-case.js";
import { offerDemo } from "./demo.js";
import { editSource } from "./edit-dialog.js";
import { droppedFiles, pickedFiles } from "./files.js";
import { fillPictureClock } from "./picture-clock.js";
import { fillSourceCard } from "./source-card.js";
import { UploadQueue } from "./uploads.js";

/** @import { Video } from "#api" */

const BUSY_POLL_MS = 1000;
/** Colleagues and the ingest command add footage too. */
const IDLE_POLL_MS = 10_000;
const TYPING_MS = 200;

const filter = find("#library-filter");
const [search, status] = [find("input", filter), find("select", filter)];
const list = new PagedList("videos/", showSources, { case: document.body.dataset.case });
const uploads = new UploadQueue(refresh, ({ found }) => add(found));

/** @param {Video[]} videos */
function showSources(videos) {
  const filtered = list.parameters.has("search") || list.parameters.has("status");
  showList(find("#sources"), videos, "#source", (card, video) => {
    const slots = slotsOf(card, { cancel: "button", retry: "button" });
    fillSourceCard(card, video);
    fillPictureClock(slots.pictureClock, video, refresh);
    const path = /** @type {const} */ (`videos/${video.id}/`);
    /** @param {typeof editSource} open The card may be older than a colleague's change. */
    const afresh = (open) => attempt(async () => open(await get(path), refresh));
    slots.edit.onclick = () => afresh(editSource);
    slots.clock.onclick = () => afresh(correctClock);
    slots.mend.onclick = () =>
      attempt(async () => {
        for (const profile of new Set(video.forests.map(({ profile }) => profile)))
          await send("POST", `${path}reindex/`, { profile });
        refresh();
      });
    slots.format.onclick = () => correctFormat(video, refresh);
    offerStopping(slots, path, video, refresh);
    const { halt, resume } = slotsOf(card, { halt: "button", resume: "button" });
    const visits = `videos/${video.id}/visits/`;
    offerStopping({ cancel: halt, retry: resume }, visits, visitWork(video), refresh);
  });
  if (videos.length && !list.parameters.has("case")) keepUp();
  find("#no-footage").hidden = videos.length > 0 || filtered;
  find("#no-match").hidden = videos.length > 0 || !filtered;
  const isBusy = [...videos, ...videos.map(visitWork)].some(isRunning);
  return isBusy || videos.some((video) => video.picture_clock?.pending)
    ? BUSY_POLL_MS
    : IDLE_POLL_MS;
}

/** @param {Promise<import("./files.js").Found[]> | import("./files.js").Found[]} files */
function add(files) {
  attempt(async () => askToAdd(await files, (upload) => uploads.add(upload)));
}

/** A failure is left for the list to report. */
async function keepUp() {
  await followCase().catch(() => null);
  if (pageCase() && !list.parameters.has("case")) list.change({ case: String(pageCase()) });
}

function refresh() {
  list.refresh();
  keepUp();
}

let typing = 0;
function applyFilter() {
  clearTimeout(typing);
  const apply = () => list.change({ search: search.value.trim(), status: status.value, page: "" });
  typing = setTimeout(apply, TYPING_MS);
}

search.value = list.parameters.get("search") ?? "";
status.value = list.parameters.get("status") ?? "";
filter.addEventListener("input", applyFilter);
filter.addEventListener("reset", applyFilter);
filter.addEventListener("submit", (event) => event.preventDefault());
bindKeys(filter, { "/": () => search.select() });

for (const button of document.querySelectorAll("[data-picks]")) {
  button.addEventListener("click", () => find(`#${button.getAttribute("data-picks")}`).click());
}
acceptPicks(find("input#pick-files"), (files) => add(pickedFiles(files)));
acceptPicks(find("input#pick-folder"), (files) => add(pickedFiles(files)));
acceptDrops((transfer) => add(droppedFiles(transfer)));

find("#new-case").addEventListener("click", makeCase);
find("#edit-case").addEventListener("click", () => attempt(() => editCase(pageCase(), refresh)));

refresh();
setInterval(keepUp, IDLE_POLL_MS);
attempt(offerDemo);
