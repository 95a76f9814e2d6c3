/** Saying what a video's frame rate or shape really is. */

import { attempt, send } from "./api.js";
import { shapeName } from "./condition.js";
import { find, say, slotsOf } from "./dom.js";
import { duration } from "./format.js";
import { isSurveyed } from "./status.js";

/** @import { Video } from "#api" */

/** @param {Video} video */
function rateNote(video) {
  if (!isSurveyed(video)) return "The file has not been read yet.";
  const length = `That makes it ${duration(video.duration)} long.`;
  if (video.stated_frame_rate) return `Set by a person. ${length} Clear it to undo that.`;
  if (video.assumed_frame_rate)
    return `The file does not say, so ${video.assumed_frame_rate} was assumed. ${length} Check it against a clock in the picture.`;
  const rate = Number((video.frame_count / video.duration).toFixed(2));
  return `The file gives its own timing, of about ${rate} a second. Leave this empty to keep it.`;
}

/** @param {Video} video */
function shapeNote(video) {
  const shown = `It is shown at ${video.width} × ${video.height}.`;
  if (video.stated_aspect) return `Set by a person. ${shown} Clear it to undo that.`;
  if (!video.assumed_square_pixels) return `The file gives its own shape. ${shown}`;
  const doubt = video.doubtful_shape ? "This size is usually meant as 16:9 or 4:3." : "";
  return `The file does not say, so square pixels were assumed. ${shown} ${doubt}`;
}

/**
 * @param {Video} video
 * @param {() => void} onChanged
 */
export function correctFormat(video, onChanged) {
  const dialog = find("dialog#format-dialog");
  const slots = slotsOf(dialog, { rate: "input", shape: "input", save: "button" });
  const shape = video.stated_aspect ? shapeName(video.stated_aspect) : "";
  say(slots.name, video.name);
  say(slots["rate-note"], rateNote(video));
  say(slots["shape-note"], shapeNote(video));
  say(slots.error, "");
  slots.rate.value = String(video.stated_frame_rate ?? "");
  slots.shape.value = shape;
  slots.cancel.onclick = () => dialog.close();
  find("form", dialog).onsubmit = async (event) => {
    event.preventDefault();
    const fields = {
      frame_rate: slots.rate.value || null,
      // An untouched shape is left out, as its name may be rounded.
      ...(slots.shape.value === shape ? {} : { aspect: slots.shape.value.trim() || null }),
    };
    slots.save.disabled = true;
    const saved = await attempt(
      () => send("POST", `videos/${video.id}/format/`, fields),
      slots.error,
    );
    slots.save.disabled = false;
    if (!saved) return;
    dialog.close();
    onChanged();
  };
  dialog.showModal();
}
