import { isDoubtful, isUnreadable, lossOf, whyStopped } from "../shared/condition.js";
import { say, showImage } from "../shared/dom.js";
import { clockTime, count, offset, position } from "../shared/format.js";
import { isRunning } from "../shared/polling.js";
import { recorderTime, timeOrigin } from "../shared/recording.js";

/** @typedef {import("../shared/types.js").Video} Video */

const OUTDATED = "Searchable, but its older index may miss things until it is rebuilt.";

/**
 * @param {Video} video
 * @returns {[string, string]} The badge's text and tone.
 */
function statusOf(video) {
  const { status, progress, searchable, outdated } = video;
  if (video.cancelled) return ["Cancelled", "warning"];
  if (isUnreadable(video)) return ["Unreadable", "error"];
  if (status === "failed") return ["Failed", "error"];
  const done = `${Math.floor(progress * 100)}%`;
  if (outdated && isRunning(video)) return [`Rebuilding ${done}`, "busy"];
  if (status === "queued") return ["Queued", ""];
  if (status === "indexing") return [`Indexing ${done}`, "busy"];
  if (!searchable) return ["Out of searches", "warning"];
  return outdated ? ["Rebuild queued", ""] : ["Ready", "good"];
}

/**
 * @param {Record<string, any>} slots
 * @param {Video} video
 */
export function fillSourceCard(slots, video) {
  const stills = video.kind === "stills";
  const length = () => (stills ? count(video.frame_count, "still") : position(video.duration));
  slots.link.href = video.page;
  slots.name.title = video.name;
  showImage(slots.thumbnail, video.thumbnail);
  say(slots.name, video.name);
  say(slots.length, video.frame_count ? length() : "");
  say(slots.camera, video.camera || "No camera given");
  const { recorded, corrected, correction } = video;
  say(slots.recorded, corrected ? clockTime(corrected) : recorderTime(video));
  say(slots.correction, correction ? `Corrected ${offset(correction)}` : "");
  const original = correction && recorded && `Recorder: ${recorderTime(video)}`;
  say(slots.origin, original || timeOrigin(video));
  say(slots.status, ...statusOf(video));
  say(slots.loss, lossOf(video));
  say(slots.error, whyStopped(video) || video.error);
  const caution = video.outdated && video.searchable ? [OUTDATED] : [];
  say(slots.warnings, [...caution, ...video.warnings].join("\n"));
  slots.progress.hidden = !isRunning(video);
  slots.progress.value = video.progress;
  slots.format.hidden = !isDoubtful(video);
  slots.clock.hidden = !(recorded || stills || correction);
  slots.clock.setAttribute("aria-label", `Correct the clock of ${video.name}`);
  slots.edit.setAttribute("aria-label", `Edit ${video.name}`);
}
