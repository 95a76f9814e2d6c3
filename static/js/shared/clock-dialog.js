/** "The recorder showed A when it was really B", for one source or for its whole camera. */

import { attempt, send } from "./api.js";
import { find, say, slotsOf } from "./dom.js";
import { offset } from "./format.js";
import { MomentField } from "./moment.js";
import { correctedTime, recorderTime } from "./recording.js";

/** @import { Video } from "#api" */

const dialog = find("dialog#clock-dialog");
const slots = slotsOf(dialog, { "whole-camera": "input" });
const shown = new MomentField(dialog, "shown", { needsTime: true });
const actual = new MomentField(dialog, "actual", { needsTime: true });
for (const field of [shown, actual]) field.require();
actual.followDateOf(shown);
slots.cancel.addEventListener("click", () => dialog.close());

/**
 * @param {Video} video
 * @param {() => void} onChanged
 * @param {?(string | number)} [moment] The recorder's time to start from.
 */
export function correctClock(video, onChanged, moment = video.recorded) {
  const { camera, correction, camera_correction: standing } = video;
  const isCameras = correction === standing;
  const remedy = isCameras ? "Removing that removes it from them all." : "This source has its own.";
  const reach = `Footage from ${camera}, and any added later, is corrected by ${offset(standing)}.`;
  say(slots.standing, standing ? `${reach} ${remedy}` : "");
  say(slots.name, video.path);
  say(slots.zone, video.time_zone);
  say(slots.original, recorderTime(video));
  say(slots.corrected, correctedTime(video) || "Not corrected");
  say(slots["camera-label"], `Apply to all footage from ${video.camera}, and any added later`);
  say(slots.error, "");
  slots.camera.hidden = !video.camera;
  slots["whole-camera"].checked = false;
  slots.remove.hidden = !video.correction;
  shown.write(moment, video.time_zone);
  actual.write(moment && new Date(moment).getTime() + video.correction * 1000, video.time_zone);

  /** @type {(times: {shown: ?string, actual: ?string}) => Promise<unknown>} */
  const ofSource = (times) => send("POST", `videos/${video.id}/correct/`, times);
  /** @type {typeof ofSource} */
  const ofCamera = (times) => send("POST", `cases/${video.case}/correct/`, { camera, ...times });
  /** @param {() => Promise<unknown>} action */
  const save = async (action) => {
    if (!(await attempt(action, slots.error))) return;
    dialog.close();
    onChanged();
  };
  find("form", dialog).onsubmit = (event) => {
    event.preventDefault();
    const correct = slots["whole-camera"].checked ? ofCamera : ofSource;
    save(() => correct({ shown: shown.read(), actual: actual.read() }));
  };
  slots.remove.onclick = () =>
    save(async () => {
      const none = { shown: null, actual: null };
      if (!isCameras) await ofSource(none);
      if (isCameras || slots["whole-camera"].checked) await ofCamera(none);
    });
  dialog.showModal();
  if (moment) actual.time.select();
}
