/** Plays a video that the server offers in pieces, as if it were one file. */

import { get } from "../shared/api.js";
import { find } from "../shared/dom.js";

/** @import { Timeline } from "#api" */

/** Containers round their timestamps, so times this near count as the same. */
const TOLERANCE = 0.002;

/**
 * The frame that is on show at a time.
 * @param {Timeline} timeline
 * @param {number} time
 */
export function frameAt({ times }, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (times[middle] <= time + TOLERANCE) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class Playback {
  playing = false;
  /** @type {Timeline["pieces"]} */
  #pieces = [];
  #piece = 0;
  #time = 0;
  /** @type {?number} The video's id, until its encoded pieces have been tried. */
  #untried = null;
  #closing = new AbortController();

  /**
   * @param {import("./viewport.js").Viewport} viewport It holds the video element.
   * @param {HTMLElement | undefined} button Shows play or pause.
   * @param {{onTime: (time: number) => void, onEnd: () => void}} handlers
   */
  constructor(viewport, button, { onTime, onEnd }) {
    const video = (this.video = find("video", viewport.element));
    this.viewport = viewport;
    this.button = button;
    const { signal } = this.#closing;

    /** @type {VideoFrameRequestCallback} */
    const follow = (_, { mediaTime }) => {
      if (signal.aborted) return;
      video.requestVideoFrameCallback(follow);
      if (!this.playing || video.seeking) return;
      viewport.tell("");
      this.#time = this.#pieces[this.#piece].start + mediaTime;
      onTime(this.#time);
    };
    video.requestVideoFrameCallback(follow);
    video.addEventListener(
      "ended",
      () => {
        if (!this.playing) return;
        const next = this.#pieces[this.#piece + 1];
        if (next) return this.play(next.start);
        this.pause();
        onEnd();
      },
      { signal },
    );
    video.addEventListener("error", () => this.#recover(), { signal });
  }

  close() {
    this.pause();
    this.#closing.abort();
    this.#pieces = [];
  }

  /**
   * @param {number} videoId
   * @param {Timeline["pieces"]} pieces
   */
  load(videoId, pieces) {
    this.#untried = videoId;
    this.#pieces = pieces;
  }

  /** A browser stops at damage that the server decodes through, so ask for a new encoding. */
  async #recover() {
    const [videoId, failed] = [this.#untried, this.#pieces];
    this.video.removeAttribute("src");
    this.#untried = null;
    const encoded =
      videoId && (await get(`videos/${videoId}/timeline/?encoded=true&count=0`).catch(() => null));
    if (failed !== this.#pieces) return;
    if (encoded) {
      this.#pieces = encoded.pieces;
      if (this.playing) this.play(this.#time);
    } else {
      this.pause();
      this.viewport.tell(
        "This part of the video cannot be played. Its frames can still be stepped through.",
      );
    }
  }

  /** @param {number} time Seconds from the first frame. */
  play(time) {
    this.#time = time;
    this.#piece = Math.max(
      0,
      this.#pieces.findLastIndex(({ start }) => start <= time + TOLERANCE),
    );
    const { url, start } = this.#pieces[this.#piece];
    if (this.video.getAttribute("src") !== url) this.video.src = url;
    this.video.currentTime = Math.max(0, time - start + TOLERANCE);
    this.viewport.tell("Preparing the video…", { busy: true });
    this.#setPlaying(true);
    // A pause rejects this promise, and a real failure also arrives as an error event.
    this.video.play().catch(() => {});
  }

  pause() {
    this.video.pause();
    this.viewport.tell("");
    this.#setPlaying(false);
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    this.playing = playing;
    if (!this.button) return;
    this.button.setAttribute("aria-label", playing ? "Pause" : "Play");
    find(".icon", this.button).className = `icon icon-${playing ? "pause" : "play"}`;
  }
}
