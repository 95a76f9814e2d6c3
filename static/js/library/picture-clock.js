/** On a source's card: the clock in its picture, beside the time that its file gives. */

import { attempt, send } from "../shared/api.js";
import { say, showImage, slotsOf } from "../shared/dom.js";
import { clockTime, joined } from "../shared/format.js";
import { timeOrigin } from "../shared/recording.js";

/** @import { Video } from "#api" */
/** @typedef {NonNullable<Video["picture_clock"]>} PictureClock */

/**
 * @param {Video} video
 * @param {PictureClock} clock
 * @returns {[string, string]} What the reading comes to, and its tone.
 */
function outcome({ time_source }, { comparison, keeps_times, pending, error, finding }) {
  if (error && !pending) return [`The clock in the picture could not be read. ${error}`, "warning"];
  if (!finding) return ["", ""];
  if (time_source === "user") return ["The typed time is used.", ""];
  if (comparison === "agrees") return ["The clock in the picture agrees.", ""];
  if (comparison === "ambiguous") return ["Which date does the clock show?", "warning"];
  if (comparison === "dated") return ["", ""];
  const fault = finding.matches ? "The clock jumps or drifts later on." : "The two times disagree.";
  return [`${fault} The ${keeps_times ? "file" : "picture"}'s time is used.`, "warning"];
}

/**
 * @param {Video} video
 * @param {PictureClock} clock
 * @returns {[string, object][]} Each button's label, and what it sends.
 */
function offers({ time_source, time_zone }, { comparison, keeps_times, finding }) {
  if (!finding || comparison === "agrees" || time_source === "user") return [];
  const others = finding.choices.filter(({ time }) => time !== finding.shown);
  /** @type {[string, object][]} */
  const dates = others.map(({ time, date_order }) => {
    const [day] = clockTime(time, 0, time_zone).split(",");
    return [finding.shown ? `Read it as ${day}` : day, { date_order }];
  });
  if (comparison !== "disagrees") return dates;
  const label = keeps_times ? "Use the picture's time" : "Use the file's time";
  return [[label, { keeps_times: !keeps_times }], ...dates];
}

/**
 * @param {HTMLElement} part
 * @param {Video} video
 * @param {() => void} onChanged
 */
export function fillPictureClock(part, video, onChanged) {
  const clock = video.picture_clock;
  const [text, tone] = clock ? outcome(video, clock) : ["", ""];
  part.hidden = !(text || clock?.finding);
  if (!clock) return;
  const slots = slotsOf(part, { crop: "img" });
  const isSettled = clock.comparison === "agrees" && video.time_source !== "user";
  const finding = isSettled ? null : clock.finding;
  /** @param {?string | undefined} time */
  const written = (time) => (time ? clockTime(time, 0, video.time_zone) : "");
  const origin = finding && timeOrigin(finding);
  say(slots.outcome, text, tone);
  showImage(slots.crop, finding?.crop ?? null);
  say(slots.shown, finding?.shown && `Picture: ${written(finding.shown)}`);
  say(slots.stated, finding?.stated && joined(`File: ${written(finding.stated)}`, origin));
  const offered = offers(video, clock);
  for (const [place, button] of part.querySelectorAll("button").entries()) {
    const [label, choice] = offered[place] ?? ["", {}];
    say(button, label);
    button.onclick = () =>
      attempt(async () => {
        await send("POST", `videos/${video.id}/clock/`, choice);
        onChanged();
      });
  }
}
