/** "The recorder showed A when it was really B", for one source or for its whole camera. */

import { attempt, send } from "./api.js";
import { find, say, slotsOf } from "./dom.js";
import { MomentField } from "./moment.js";
import { correctedTime, recorderTime } from "./recording.js";

/** @import { Video } from "#api" */

const dialog = find("dialog#clock-dialog");
const slots = slotsOf(dialog, { "whole-camera": "input" });
const shown = new MomentField(dialog, "shown");
const actual = new MomentField(dialog, "actual");
for (const field of [shown, actual]) {
  field.require();
  field.time.required = true;
}
actual.followDateOf(shown);
slots.cancel.addEventListener("click", () => dialog.close());

/**
 * @param {Video} video
 * @param {() => void} onChanged
 * @param {?(string | number)} [moment] The recorder's time to start from.
 */
export function correctClock(video, onChanged, moment = video.recorded) {
  say(slots.name, video.name);
  say(slots.original, recorderTime(video));
  say(slots.corrected, correctedTime(video) || "Not corrected");
  say(slots["camera-label"], `Apply to all footage from ${video.camera}, and any added later`);
  say(slots.error, "");
  slots.camera.hidden = !video.camera;
  slots["whole-camera"].checked = false;
  slots.remove.hidden = !video.correction;
  shown.write(moment, video.time_zone);
  actual.write(moment && new Date(moment).getTime() + video.correction * 1000, video.time_zone);
  if (moment) for (const { time } of [shown, actual]) time.value ||= "00:00:00";

  /** @param {{shown: ?string, actual: ?string}} times */
  const save = async (times) => {
    const post = () =>
      slots["whole-camera"].checked
        ? send("POST", `cases/${video.case}/correct/`, { camera: video.camera, ...times })
        : send("POST", `videos/${video.id}/correct/`, times);
    if (!(await attempt(post, slots.error))) return;
    dialog.close();
    onChanged();
  };
  find("form", dialog).onsubmit = (event) => {
    event.preventDefault();
    save({ shown: shown.read(), actual: actual.read() });
  };
  slots.remove.onclick = () => save({ shown: null, actual: null });
  dialog.showModal();
  if (moment) actual.time.select();
}
