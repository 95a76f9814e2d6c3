/** Tracks as a list of links, wherever they are listed. */

import { say, showImage, showList, slotsOf } from "../shared/dom.js";
import { isRunning } from "../shared/status.js";
import { extentOf, stateOf, whenOf } from "./wording.js";

/** @import { TrackSummary } from "#api" */

const POLL_MS = 1000;

/**
 * @param {HTMLElement} list
 * @param {TrackSummary[]} tracks
 * @returns {?number} The milliseconds until the next look, while any is unfinished.
 */
export function showTracks(list, tracks) {
  showList(list, tracks, "#listed-track", (row, track) => {
    const slots = slotsOf(row, { link: "a", crop: "img" });
    slots.link.href = track.page;
    showImage(slots.crop, track.crop);
    say(slots.state, ...stateOf(track));
    say(slots.extent, extentOf(track));
    // On a video's own page, the rest goes without saying.
    if (!slots.source) return;
    say(slots.camera, track.camera || "No camera");
    say(slots.when, whenOf(track));
    say(slots.source, track.source);
  });
  return tracks.some(isRunning) ? POLL_MS : null;
}
