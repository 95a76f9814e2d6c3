/** The library: the list of footage, its filter, and the ways of adding to it. */

import { attempt, get } from "../shared/api.js";
import { correctClock } from "../shared/clock-dialog.js";
import { find, findOptional, showList, slotsOf } from "../shared/dom.js";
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
import { offerDemo } from "./demo.js";
import { editSource } from "./edit-dialog.js";
import { droppedFiles, pickedFiles } from "./files.js";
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
const uploads = new UploadQueue(refresh);

/** @param {Video[]} videos */
function showSources(videos) {
  const filtered = list.parameters.has("search") || list.parameters.has("status");
  showList(find("#sources"), videos, "#source", (card, video) => {
    const slots = slotsOf(card, { cancel: "button", retry: "button" });
    fillSourceCard(card, video);
    slots.edit.onclick = () => editSource(video, refresh);
    slots.clock.onclick = () => correctClock(video, refresh);
    slots.format.onclick = () => correctFormat(video, refresh);
    offerStopping(slots, `videos/${video.id}/`, video, refresh);
    const { halt, resume } = slotsOf(card, { halt: "button", resume: "button" });
    const visits = `videos/${video.id}/visits/`;
    offerStopping({ cancel: halt, retry: resume }, visits, visitWork(video), refresh);
  });
  find("#no-footage").hidden = videos.length > 0 || filtered;
  find("#no-match").hidden = videos.length > 0 || !filtered;
  return [...videos, ...videos.map(visitWork)].some(isRunning) ? BUSY_POLL_MS : IDLE_POLL_MS;
}

/** @param {Promise<import("./files.js").Found[]> | import("./files.js").Found[]} files */
function add(files) {
  attempt(async () => askToAdd(await files, (upload) => uploads.add(upload)));
}

/** A camera is corrected and searched by its name, so help to spell it the same way each time. */
async function suggestCameras() {
  const { cameras } = await get(`cases/${pageCase()}/`);
  find("#cameras").replaceChildren(...cameras.map((name) => new Option(name)));
}

function refresh() {
  list.refresh();
  if (pageCase()) attempt(suggestCameras);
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
findOptional("#edit-case")?.addEventListener("click", () => attempt(() => editCase(pageCase())));

refresh();
attempt(offerDemo);
