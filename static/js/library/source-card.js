import { isDoubtful, isUnreadable, lossOf, whyStopped } from "../shared/condition.js";
import { say, showImage, slotsOf } from "../shared/dom.js";
import { clockTime, count, offset, position } from "../shared/format.js";
import { recorderTime, timeOrigin } from "../shared/recording.js";
import { isRunning, isSurveyed } from "../shared/status.js";
import { visitsState, visitWork } from "../shared/visits.js";

/** @import { Video } from "#api" */

const MEND = "It can be rebuilt from the original.";
const OUTDATED = "It cannot be searched until its index has been rebuilt after the upgrade.";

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
  if (video.damage) return ["Damaged", "error"];
  if (!searchable) return ["Out of searches", "warning"];
  return outdated ? ["Rebuild queued", ""] : ["Ready", "good"];
}

/**
 * @param {HTMLElement} part
 * @param {Video} video
 */
function fillVisits(part, video) {
  const { badge, share, cause } = slotsOf(part, { share: "progress" });
  // They wait for its first forest, whose failure and remedy are shown already.
  part.hidden = video.status === "failed" && !video.indexed && video.visit_count === null;
  part.dataset.status = video.visits_status;
  say(badge, ...visitsState(video));
  say(cause, video.visits_cancelled ? "" : video.visits_error);
  share.hidden = !isRunning(visitWork(video));
  share.value = video.visits_progress;
}

/**
 * @param {HTMLElement} card
 * @param {Video} video
 */
export function fillSourceCard(card, video) {
  const slots = slotsOf(card, { link: "a", thumbnail: "img", progress: "progress" });
  const stills = video.kind === "stills";
  const length =
    isSurveyed(video) && (stills ? count(video.frame_count, "still") : position(video.duration));
  slots.link.href = video.page;
  slots.name.title = video.path;
  showImage(slots.thumbnail, video.thumbnail);
  say(slots.name, video.name);
  say(slots.folder, video.folder === video.name ? "" : video.folder);
  say(slots.length, length || "");
  say(slots.camera, video.camera || "No camera given");
  const { recorded, corrected, correction } = video;
  const damage = isRunning(video) ? "" : video.damage;
  say(slots.recorded, corrected ? clockTime(corrected, 0, video.time_zone) : recorderTime(video));
  const what = correction === video.camera_correction ? "Camera corrected" : "Corrected";
  say(slots.correction, correction ? `${what} ${offset(correction)}` : "");
  const original = correction && recorded && `Recorder: ${recorderTime(video)}`;
  say(slots.origin, original || timeOrigin(video));
  say(slots.status, ...statusOf(video));
  say(slots.loss, lossOf(video));
  say(slots.error, whyStopped(video) || video.error || (damage && `${damage} ${MEND}`));
  slots.mend.hidden = !damage;
  const caution = video.outdated && video.searchable ? [OUTDATED] : [];
  say(slots.warnings, [...caution, ...video.warnings].join("\n"));
  slots.progress.hidden = !isRunning(video);
  slots.progress.value = video.progress;
  fillVisits(slots.visits, video);
  slots.format.hidden = !isDoubtful(video);
  slots.clock.hidden = !(recorded || stills || correction);
  slots.clock.setAttribute("aria-label", `Correct the clock of ${video.name}`);
  slots.edit.setAttribute("aria-label", `Edit ${video.name}`);
}
