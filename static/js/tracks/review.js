/** Looking through a finished track: its marks, crops, ends and doubts, each a way to seek. */

import { find, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { clockTime, duration, joined, position, span } from "../shared/format.js";
import { bindKeys } from "../shared/shortcuts.js";
import { isFollowed } from "../shared/status.js";
import { markLosses, markStretches } from "../viewer/marks.js";
import { frameAt } from "../viewer/timeline.js";
import { additionAt, creditOf, isUnsure } from "./wording.js";

/** @import { Track } from "#api" */

/** Enough to see where they came from and went. */
const MARGIN_SECONDS = 3;

export class TrackReview {
  /** @type {?Track} */
  #track = null;

  /** @param {import("../viewer/player.js").Player} player */
  constructor(player) {
    this.player = player;
    bindKeys(find("#doubts"), { n: () => this.#nextDoubt() });
  }

  /**
   * @param {Track} track
   * @param {{wholeVideo: boolean}} options Whether the time bar reaches beyond the track.
   */
  show(track, { wholeVideo }) {
    const { player } = this;
    if (!isFollowed(track) || !track.whole) return;
    this.#track = track;
    const { start, end, time, unsure, whole } = track;
    const margin = wholeVideo ? Infinity : MARGIN_SECONDS;
    player.confine(this.#frameAt(whole.start - margin), this.#frameAt(whole.end + margin));
    markStretches(find("#cut-off"), player, [[whole.start, whole.end]], "Before any cut");
    markLosses(player, player.video);
    markStretches(find("#kept"), player, [[start, end]], "Followed");
    markStretches(find("#added"), player, track.claimed, "Added by a member");
    markStretches(find("#unsure"), player, unsure, "Unsure");
    markStretches(find("#origin"), player, [[time, time]], "Starting point");

    this.#showMoment("#first-seen", track.recorded_start, start, track.before_text);
    this.#showMoment("#started-at", track.recorded, time, "Your starting point");
    this.#showMoment("#last-seen", track.recorded_end, end, track.after_text);
    find("#first-seen").dataset.ending = track.before ?? "";
    find("#last-seen").dataset.ending = track.after ?? "";
    find("#started-at").hidden = time < start || time > end;
    this.#showDoubts(track);
    this.#showCrops(track);
    this.showPlace();
  }

  /** Pick out the crop that is nearest to the player's frame. */
  showPlace() {
    const away = this.#track?.crops.map(({ frame }) => Math.abs(frame - this.player.frame)) ?? [];
    const nearest = away.indexOf(Math.min(...away));
    document.querySelectorAll("#strip button").forEach((button, index) => {
      button.ariaCurrent = String(index === nearest);
    });
  }

  /** @param {number} time */
  #frameAt(time) {
    return frameAt(this.player.timeline, time);
  }

  /**
   * @param {string} selector
   * @param {?string} recorded
   * @param {number} time
   * @param {string} event
   */
  #showMoment(selector, recorded, time, event) {
    say(find(`${selector} strong`), event);
    say(find(`${selector} .figures`), joined(recorded && clockTime(recorded), position(time, 1)));
    find(selector).onclick = () => this.player.show(this.#frameAt(time));
  }

  /** @param {Track} track */
  #showDoubts({ unsure }) {
    const doubts = unsure.map(([start, end]) => ({ id: start, start, end }));
    showList(find("#doubts"), doubts, "#doubt", (row, { start, end }) => {
      const { seek } = slotsOf(row);
      say(seek, span([start, end]), "warning");
      seek.onclick = () => this.player.show(this.#frameAt(start));
    });
    const seconds = doubts.reduce((sum, { start, end }) => sum + end - start, 0);
    const advice = `For ${duration(seconds)} in all. Check that the box stays on the same person.`;
    say(find("#doubts-summary"), doubts.length ? advice : "Nowhere. Check the crops all the same.");
    find("#doubts-key").hidden = !doubts.length;
  }

  #nextDoubt() {
    const frames = this.#track?.unsure.map(([start]) => this.#frameAt(start)) ?? [];
    if (frames.length) this.player.show(frames.find((at) => at > this.player.frame) ?? frames[0]);
  }

  /** @param {Track} track */
  #showCrops(track) {
    const crops = track.crops.map((crop) => ({ ...crop, id: crop.frame }));
    showList(find("#strip"), crops, "#crop", (row, { frame, time, url }) => {
      const slots = slotsOf(row, { picture: "img" });
      showImage(slots.picture, url);
      say(slots.time, position(time, 1));
      const unsure = isUnsure(track, time);
      const addition = additionAt(track, frame);
      slots.seek.dataset.tone = unsure ? "warning" : "";
      slots.seek.classList.toggle("added", Boolean(addition));
      slots.seek.title = joined(
        `Frame ${frame}`,
        addition && creditOf(addition),
        unsure && "unsure",
      );
      slots.seek.onclick = () => this.player.show(frame);
    });
  }
}
