/** The query page of a video or a folder of stills. Its address keeps the frame and the box. */

import { ApiError, attempt, get } from "../shared/api.js";
import { correctClock } from "../shared/clock-dialog.js";
import { isDoubtful, statedFormat, whyStopped } from "../shared/condition.js";
import { dataOf, find, findOptional, say, slotsOf } from "../shared/dom.js";
import { joined, offset } from "../shared/format.js";
import { correctFormat } from "../shared/format-dialog.js";
import { Poller, poll } from "../shared/polling.js";
import { recorderTime } from "../shared/recording.js";
import { isRunning, isSurveyed } from "../shared/status.js";
import { offerStopping, postOnPress } from "../shared/stopping.js";
import { visitWork, whyNoOffers } from "../shared/visits.js";
import { showTracks } from "../tracks/list.js";
import { startTrack } from "../tracks/starting.js";
import { markLosses } from "../viewer/marks.js";
import { Player } from "../viewer/player.js";
import { Workbench } from "./workbench.js";

/** @import { PaginatedTrackSummaryList, Video } from "#api" */
/** @import { Surveyed } from "../shared/status.js" */

const BUSY_POLL_MS = 1500;
/** A colleague may correct its frame rate or shape. */
const IDLE_POLL_MS = 5000;
/** Browsers refuse a page that changes its address many times a second. */
const ADDRESS_MS = 350;
const MOST_TRACKS = 100;

const id = dataOf("video");
const path = /** @type {const} */ (`videos/${id}/`);
const address = new URLSearchParams(location.search);
export const workbench = new Workbench({ needsBox: true });
const remedies = slotsOf(find("#condition"), {
  cancel: "button",
  retry: "button",
  reindex: "button",
});
const poller = new Poller();
/** @type {?Video} As it was when its frames were first asked for. */
let opened = null;
/** @type {?Player} */
let shown = null;
/** Why its frames cannot be shown, if they cannot. */
let fault = "";

/** @param {Video} video */
function indexingNote(video) {
  const { status, progress, searchable } = video;
  if (status === "failed") return whyStopped(video);
  if (!searchable) return "An administrator has taken this footage out of searches.";
  if (status === "ready") return "";
  if (video.error) return video.error;
  return `Still being indexed (${Math.floor(progress * 100)}%). Searches cover only what is done.`;
}

/** @param {Surveyed} video */
async function timelineOf(video) {
  if (video.kind === "video") return get(`${path}timeline/`);
  // A folder may hold 50,000, so the player asks about those that it shows.
  return { times: new Array(video.frame_count).fill(0), pieces: [], stills: [] };
}

/** @param {Player} player A reload, Back or a copied link then comes to the same frame and box. */
function keepInAddress(player) {
  let [waiting, written] = [0, ""];
  const write = () => {
    waiting = 0;
    const { box } = workbench.editor;
    address.set("frame", String(player.frame));
    if (box) address.set("box", box.join());
    else address.delete("box");
    const wanted = `?${address}`.replaceAll("%2C", ",");
    if (wanted === written || !shown) return;
    history.replaceState(null, "", (written = wanted));
    waiting = setTimeout(write, ADDRESS_MS);
  };
  player.onMove = workbench.onChange = () => waiting || write();
  for (const leaving of ["submit", "click", "beforeunload"]) addEventListener(leaving, write);
}

/** @param {Surveyed} video */
async function open(video) {
  const timeline = await timelineOf(video).catch((error) => {
    workbench.viewport.tell(error.message);
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    fault = error.message;
    showCondition(video);
  });
  if (!timeline) return;
  const player = (shown = new Player(workbench, video, timeline));
  markLosses(player, video);
  const box = address.get("box")?.split(",").map(Number);
  await player.show(Number(address.get("frame")));
  if (box?.length === 4) workbench.editor.set(box);
  keepInAddress(player);
  findOptional("#follow")?.addEventListener("click", () =>
    startTrack(workbench.query, find("#search-error")),
  );

  const clock = find("#correct-clock");
  const showCorrected = () =>
    attempt(async () => {
      const corrected = await get(path);
      if (isSurveyed(corrected)) player.video = corrected;
      showVideo(corrected);
      player.showPlace();
    });
  clock.hidden = !(video.recorded || video.kind === "stills");
  clock.onclick = () => correctClock(player.video, showCorrected, player.recorderTime);
}

/** @param {Video} video */
function showCondition(video) {
  const notes = [indexingNote(video), fault, ...video.warnings].filter(Boolean);
  say(find("#source-warnings"), notes.join("\n"));
  find("#condition").hidden = !notes.length;
  offerStopping(remedies, path, video, follow);
  remedies.reindex.hidden = !fault.includes("Index it again") || video.status !== "ready";
  postOnPress(remedies.reindex, `${path}reindex/`, () => location.reload());
  remedies.format.hidden = !isDoubtful(video);
  find("#correct-format").hidden = video.kind !== "video" || !video.frame_count;
  remedies.format.onclick = find("#correct-format").onclick = () => correctFormat(video, follow);
}

/** The frames, times and box on this page are of the old form. */
function reopen() {
  address.delete("box");
  address.delete("search");
  if (shown) address.set("frame", String(shown.frame));
  shown = null;
  location.replace(`?${address}`);
  return null;
}

/** @param {Video} video */
function showVideo(video) {
  if (opened && opened.revision !== video.revision) return reopen();
  if (fault && video.status === "ready" && opened?.status !== "ready") location.reload();
  const { camera, kind, width, height, status } = video;
  const size = kind === "video" && width && `${width} × ${height}`;
  const corrected = video.correction && `corrected by ${offset(video.correction)}`;
  const facts = joined(camera, recorderTime(video), corrected, size, statedFormat(video));
  say(find("#source-facts"), (find("#source-facts").title = facts));
  showCondition(video);
  say(find("#no-offers"), whyNoOffers(video));
  workbench.offerVisits(Boolean(video.visit_count));
  if (shown) markLosses(shown, video);
  if (isSurveyed(video) && !opened) {
    opened = video;
    attempt(() => open(video));
  } else if (!opened && status === "failed") {
    workbench.viewport.tell(
      video.cancelled ? "It has not been read yet." : "This footage could not be read.",
    );
  } else if (!opened) {
    workbench.viewport.tell("Waiting for the footage to be read…", { busy: true });
  }
  return [video, visitWork(video)].some(isRunning) ? BUSY_POLL_MS : IDLE_POLL_MS;
}

function follow() {
  poller.start(path, showVideo);
}

/** @param {PaginatedTrackSummaryList} page */
function showOwnTracks({ results }) {
  find("#own-tracks").hidden = !results.length;
  return showTracks(find("#own-tracks ul"), results);
}

if (findOptional("#own-tracks"))
  poll(`tracks/?video=${id}&page_size=${MOST_TRACKS}`, showOwnTracks);
workbench.resumeSearch();
follow();
