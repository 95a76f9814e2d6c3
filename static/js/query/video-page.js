/** The query page of a video or a folder of stills. Its address keeps the frame and the box. */

import { attempt, get, poll } from "../shared/api.js";
import { correctClock } from "../shared/clock-dialog.js";
import { find, say } from "../shared/dom.js";
import { joined, offset } from "../shared/format.js";
import { recorderTime } from "../shared/recording.js";
import { Player } from "./player.js";
import { Workbench } from "./workbench.js";

/** @typedef {import("../shared/types.js").Video} Video */

const POLL_MS = 1500;

const path = `videos/${find("#main").dataset.video}/`;
const address = new URLSearchParams(location.search);
const workbench = new Workbench({ needsBox: true });
let opened = false;

/** @param {Video} video */
function indexingNote({ status, progress, error, searchable }) {
  if (status === "failed")
    return `Indexing failed, so searches do not cover all of this footage. ${error}`;
  if (!searchable) return "An administrator has taken this footage out of searches.";
  if (status === "ready") return "";
  return `Still being indexed (${Math.floor(progress * 100)}%). Searches cover only what is done.`;
}

/** @param {Video} video */
async function open(video) {
  const player = new Player(workbench, video, await get(`${path}timeline/`));
  const remember = () => {
    address.set("frame", String(player.frame));
    if (workbench.editor.box) address.set("box", workbench.editor.box.join());
    else address.delete("box");
    history.replaceState(null, "", `?${address}`.replaceAll("%2C", ","));
  };
  const box = address.get("box")?.split(",").map(Number);
  await player.show(Number(address.get("frame")));
  if (box?.length === 4) workbench.editor.set([box[0], box[1], box[2], box[3]]);
  workbench.form.element.addEventListener("submit", remember);

  const clock = find("#correct-clock");
  const showCorrected = () =>
    attempt(async () => {
      player.video = await get(path);
      showVideo(player.video);
      player.showPlace();
    });
  clock.hidden = !(video.recorded || video.kind === "stills");
  clock.onclick = () => correctClock(player.video, showCorrected, player.recorderTime);
}

/** @param {Video} video */
function showVideo(video) {
  const { camera, kind, width, height, warnings, status } = video;
  const size = kind === "video" && width && `${width} × ${height}`;
  const corrected = video.correction && `corrected by ${offset(video.correction)}`;
  const facts = joined(camera, recorderTime(video), corrected, size);
  say(find("#source-facts"), (find("#source-facts").title = facts));
  say(find("#source-warnings"), [indexingNote(video), ...warnings].filter(Boolean).join("\n"));
  if (video.frame_count && !opened) {
    opened = true;
    attempt(() => open(video));
  } else if (!opened && status === "failed") {
    workbench.viewport.tell("This footage could not be read.");
  } else if (!opened) {
    workbench.viewport.tell("Waiting for the footage to be read…", { busy: true });
  }
  return status === "ready" || status === "failed" ? null : POLL_MS;
}

workbench.resumeSearch();
poll(path, showVideo);
