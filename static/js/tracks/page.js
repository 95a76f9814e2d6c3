/** A track's page: its progress, and then playing, cutting, searching from and exporting it. */

import { ExportDialog } from "../exports/dialog.js";
import { attempt, framePage, get, postForm, ROOT, send } from "../shared/api.js";
import { confirmWith, dataOf, find, say, slotsOf } from "../shared/dom.js";
import { acceptPicks } from "../shared/drop-zone.js";
import { clockTime, duration, joined } from "../shared/format.js";
import { Poller } from "../shared/polling.js";
import { startSearch } from "../shared/search-form.js";
import { isFollowed, isRunning, isSurveyed } from "../shared/status.js";
import { offerStopping } from "../shared/stopping.js";
import { Player } from "../viewer/player.js";
import { showAdditions } from "./additions.js";
import { CarryingOn } from "./carrying-on.js";
import { Cutting } from "./cutting.js";
import { TrackReview } from "./review.js";
import { TrackSaver } from "./saving.js";
import { TrackScreen } from "./screen.js";
import { stateOf, whenOf } from "./wording.js";

/** @import { Track } from "#api" */

const POLL_MS = 400;

const [id, videoId] = [dataOf("track"), dataOf("video")];
const path = /** @type {const} */ (`tracks/${id}/`);
const screen = new TrackScreen();
const work = slotsOf(find("#work"), {
  progress: "progress",
  cancel: "button",
  retry: "button",
  redraw: "a",
  file: "input",
});
const poller = new Poller();
/** @type {?Promise<?Player>} Null inside, if the video's frames cannot be shown. */
let opening = null;

/** @param {Track} track */
async function openPlayer(track) {
  try {
    const [video, timeline] = await Promise.all([
      get(`videos/${videoId}/`),
      get(`videos/${videoId}/timeline/`),
    ]);
    if (!isSurveyed(video)) throw new Error("The video has not been read yet.");
    const player = new Player(screen, video, timeline);
    player.show(track.frame);
    find("#open-frame").onclick = () =>
      location.assign(framePage({ video: video.id, frame: player.frame, box: null }));
    return player;
  } catch (error) {
    screen.viewport.tell(/** @type {Error} */ (error).message);
    return null;
  }
}

/** @param {Track} track */
function showFacts(track) {
  const done = isFollowed(track);
  say(find("#track-title"), joined(track.camera || "No camera", whenOf(track)));
  say(find("#track-state"), ...stateOf(track));
  say(find("#track-heading"), done ? `Followed for ${duration(track.end - track.start)}` : "Track");
  say(
    find("#track-author"),
    joined(track.created_by && `By ${track.created_by}`, clockTime(track.created)),
  );
  for (const part of document.querySelectorAll("[data-when-done]"))
    part.toggleAttribute("hidden", !done);
  find("button#search").disabled = find("button#exhibit").disabled = !done;
  say(find("#search span"), `Search for this ${track.kind}`);
  screen.setTrack(track);
}

/** @param {Track} track */
function showWork(track) {
  const failed = track.status === "failed" && !track.cancelled;
  find("#work").hidden = track.status === "done";
  work.progress.hidden = work.running.hidden = !isRunning(track);
  work.progress.value = track.progress;
  work.cancelled.hidden = !track.cancelled;
  say(work.error, track.cancelled ? "" : track.error);
  offerStopping(work, path, track, follow);
  work.detections.hidden = !(failed && (track.needs_detections || track.detections));
  // The same footage would fail in the same way.
  work.retry.hidden ||= track.needs_detections;
  work.redraw.hidden = isRunning(track);
  work.redraw.href = framePage(track);
}

/**
 * @param {Track} track
 * @param {Player} player
 */
function showFinished(track, player) {
  const review = new TrackReview(player);
  const saver = new TrackSaver(track, showChanged);
  const cutting = new Cutting(saver, player);
  const carryingOn = new CarryingOn(saver, player, showChanged);
  function showChanged() {
    showFacts(saver.track);
    review.show(saver.track, { wholeVideo: carryingOn.isOpen });
    showAdditions(saver, player);
    cutting.offer();
    carryingOn.refresh();
  }
  screen.onExactFrame = (frame) => carryingOn.setFrame(frame);
  carryingOn.setFrame(screen.exactFrame);
  screen.onFrame = () => {
    review.showPlace();
    cutting.offer();
  };
  showChanged();
}

/** @param {Track} track */
function showTrack(track) {
  showFacts(track);
  showWork(track);
  opening ??= openPlayer(track);
  if (track.status === "done") opening.then((player) => player && showFinished(track, player));
  return isRunning(track) ? POLL_MS : null;
}

function follow() {
  poller.start(path, showTrack);
}

/**
 * Run a button's action, never twice at a time.
 * @param {"#search" | "#exhibit" | "#delete"} selector
 * @param {() => Promise<unknown>} action
 */
function onPress(selector, action) {
  const button = find(`button${selector}`);
  button.addEventListener("click", async () => {
    button.disabled = true;
    await attempt(action, find("#track-error"));
    button.disabled = false;
  });
}

onPress("#search", () => startSearch({ track: id, case: document.body.dataset.case ?? "" }));
const exhibit = new ExportDialog();
onPress("#exhibit", () => exhibit.open([{ id: document.body.dataset.case ?? "" }], { track: id }));
onPress("#delete", async () => {
  if (!(await confirmWith("#delete-dialog"))) return;
  poller.stop();
  await send("DELETE", path);
  location.replace(`${ROOT}tracks/`);
});
work.choose.addEventListener("click", () => work.file.click());
acceptPicks(work.file, async ([detections]) => {
  if (await attempt(() => postForm(`${path}retry/`, { detections }), work.refusal)) follow();
});
follow();
