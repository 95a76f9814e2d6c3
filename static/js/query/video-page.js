/** The query page of a video or a folder of stills. */

import { CameraPlayer } from "../player/camera-player.js";
import { connectPlayer } from "../player/controls.js";
import { loadFootage } from "../player/footage.js";
import { ApiError, attempt } from "../shared/api.js";
import { correctClock } from "../shared/clock-dialog.js";
import { isDoubtful, statedFormat, whyStopped } from "../shared/condition.js";
import { dataOf, find, findOptional, say, slotsOf } from "../shared/dom.js";
import { joined, offset } from "../shared/format.js";
import { correctFormat } from "../shared/format-dialog.js";
import { Poller } from "../shared/polling.js";
import { recorderTime } from "../shared/recording.js";
import { isRunning, isSurveyed } from "../shared/status.js";
import { offerStopping, postOnPress } from "../shared/stopping.js";
import { visitWork, whyNoOffers } from "../shared/visits.js";
import { showTracks } from "../tracks/list.js";
import { startTrack } from "../tracks/starting.js";
import { markLosses } from "../viewer/marks.js";
import { VideoAddress } from "./video-address.js";
import { Workbench } from "./workbench.js";

/** @import { PaginatedTrackSummaryList, Video } from "#api" */
/** @import { Surveyed } from "../shared/status.js" */

const BUSY_POLL_MS = 1500;
/** A colleague may correct its frame rate or shape. */
const IDLE_POLL_MS = 5000;
const MOST_TRACKS = 100;

let id = Number(dataOf("video"));
const address = new VideoAddress();
export const workbench = new Workbench({ needsBox: true });
const remedies = slotsOf(find("#condition"), {
  cancel: "button",
  retry: "button",
  reindex: "button",
});
const [poller, tracksPoller] = [new Poller(), new Poller()];
/** @type {?Video} As it was when its frames were first asked for. */
let opened = null;
/** @type {?CameraPlayer} */
let shown = null;
let refreshPlayer = () => {};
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
async function open(video) {
  const footage = await loadFootage(video).catch((error) => {
    workbench.viewport.tell(error.message);
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    fault = error.message;
    showCondition(video);
  });
  if (!footage) return;
  const main = (shown = new CameraPlayer(workbench, footage));
  const { cameras, refresh } = connectPlayer(main, address.cameras);
  refreshPlayer = refresh;
  markLosses(main.player, video);
  main.addEventListener("open", () => changeSource(main.video));
  await address.visit(main, workbench.editor);
  workbench.onChange = cameras.onChange = address.keep(main, workbench.editor, cameras);
  findOptional("#follow")?.addEventListener("click", () =>
    startTrack(workbench.query, find("#search-error")),
  );
  find("#correct-clock").onclick = () => {
    main.pause();
    correctClock(main.video, follow, main.player.recorderTime);
  };
}

/** @param {Surveyed} video The player has gone on to it. */
function changeSource(video) {
  [id, opened] = [video.id, video];
  document.title = `${video.name} · houghsite`;
  say(find("#source-name"), video.name);
  workbench.withhold("Loading the frame…");
  workbench.editor.set(null);
  showVideo(video);
  follow();
  followTracks();
}

/** @param {Video} video */
function showCondition(video) {
  const path = `videos/${video.id}/`;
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

/** @param {Video} video */
function showVideo(video) {
  if (opened && opened.revision !== video.revision) return address.reopen();
  if (fault && video.status === "ready" && opened?.status !== "ready") location.reload();
  const { camera, kind, width, height, status } = video;
  const size = kind === "video" && width && `${width} × ${height}`;
  const corrected = video.correction && `corrected by ${offset(video.correction)}`;
  const facts = joined(camera, recorderTime(video), corrected, size, statedFormat(video));
  say(find("#source-facts"), (find("#source-facts").title = facts));
  showCondition(video);
  say(find("#no-offers"), whyNoOffers(video));
  workbench.offerVisits(Boolean(video.visit_count));
  if (shown && isSurveyed(video)) {
    shown.player.video = video;
    shown.player.showPlace();
    markLosses(shown.player, video);
    refreshPlayer();
  }
  find("#correct-clock").hidden = !isSurveyed(video) || !(video.recorded || kind === "stills");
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
  poller.start(`videos/${id}/`, showVideo);
}

/** @param {PaginatedTrackSummaryList} page */
function showOwnTracks({ results }) {
  find("#own-tracks").hidden = !results.length;
  return showTracks(find("#own-tracks ul"), results);
}

function followTracks() {
  if (!findOptional("#own-tracks")) return;
  find("#own-tracks").hidden = true;
  tracksPoller.start(`tracks/?video=${id}&page_size=${MOST_TRACKS}`, showOwnTracks);
}

followTracks();
workbench.resumeSearch();
follow();
