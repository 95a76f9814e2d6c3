/** One video on one screen. At rest, the canvas shows the frame that the server decoded. */

import { fetchPicture } from "../shared/api.js";
import { clamp } from "./geometry.js";
import { Governor } from "./governor.js";
import { LatestJob } from "./latest.js";
import { Playback } from "./playback.js";
import { frameAt, gapAt, keyFrameNear, TOLERANCE } from "./timeline.js";

/** @import { Timeline } from "#api" */
/** @import { Surveyed } from "../shared/status.js" */

/**
 * @typedef {object} Screen Where the frames go.
 * @property {import("./viewport.js").Viewport} viewport
 * @property {(picture: ImageBitmap, source: {video: number, frame: number}) => void} show
 * @property {(picture: ImageBitmap) => void} showPreview
 * @property {(reason: string) => void} [withhold] Told why the exact frame is not on show.
 * @property {(frame: number) => void} [showsFrame] Told whenever the picture has changed.
 * @property {number} [longestSide] If frames need not be whole and lossless.
 */

const PREVIEW_SIDE = 640;
/** A drag that has not moved for this long has stopped. */
const REST_MS = 150;
/** A key frame further off than this share of the time bar is too poor a guide by itself. */
const NEAR = 0.02;
const GAP_CHECK_MS = 100;
const LOADING = "Loading the frame…";

export class Pane {
  frame = 0;
  firstFrame = 0;
  isDragged = false;
  onMove = () => {};
  /** Told when it is sent anywhere, as against playing on. */
  onSeek = () => {};
  /** Told when the browser could not keep up. */
  onSlowed = () => {};
  /** @param {string} why The video element cannot play on. */
  onFail = async (why) => {
    await this.show(this.frame);
    if (!this.playback.playing) this.screen.viewport.tell(why);
  };
  /**
   * Told when playing has come to an end of the video, or to a gap in it.
   * @type {(gap?: number[]) => void}
   */
  onRunOut = (gap) => this.passOver(gap);
  /** The frame whose picture is on show, which lags `frame` while that is fetched. */
  #onShow = -Infinity;
  #isExact = false;
  #previews = new LatestJob();
  #exactFrames = new LatestJob();
  #resting = 0;
  #gapCheck = 0;
  #governor;

  /**
   * @param {Screen} screen
   * @param {Surveyed} video
   * @param {Timeline} timeline
   * @param {HTMLElement} [button] Shows play or pause.
   */
  constructor(screen, video, timeline, button) {
    this.screen = screen;
    this.video = video;
    this.timeline = timeline;
    this.lastFrame = video.frame_count - 1;
    this.#governor = new Governor(timeline.times);
    this.playback = new Playback(screen.viewport, button, {
      onTime: (time) => this.#follow(frameAt(timeline, time)),
      onEnd: () => this.#playsAgain(this.lastFrame) || this.onRunOut(),
      onFail: (why) => this.onFail(why),
    });
    this.playback.load(video.id, timeline);
    this.#gapCheck = setInterval(() => this.#checkForGap(), GAP_CHECK_MS);
  }

  /** Give up the screen, so that another pane can have it. */
  close() {
    clearInterval(this.#gapCheck);
    this.#stopFetching();
    this.playback.close();
  }

  /** Seconds from the first frame. */
  get time() {
    return this.playback.playing ? this.playback.time : this.timeline.times[this.frame];
  }

  /**
   * Stop on a frame.
   * @param {number} frame
   * @param {{dragged?: boolean}} [options] If so, the nearest key frame is shown first.
   */
  async show(frame, { dragged = false } = {}) {
    if (this.playback.playing) this.playback.pause();
    const wanted = this.#within(frame);
    this.isDragged = dragged;
    this.onSeek();
    clearTimeout(this.#resting);
    if (this.#isExact && wanted === this.frame) return this.onMove();
    this.#withhold(LOADING);
    this.moveTo(wanted);
    const fetchExact = () => this.#exactFrames.run((signal) => this.#fetch(wanted, true, signal));
    if (!dragged) return fetchExact();

    const key = keyFrameNear(this.timeline, wanted, this.firstFrame, this.lastFrame);
    if (this.#isNearer(key)) this.#previews.run((signal) => this.#fetch(key, false, signal));
    if (Math.abs(key - wanted) > NEAR * (this.lastFrame - this.firstFrame)) return fetchExact();
    this.#exactFrames.abort();
    this.#resting = setTimeout(fetchExact, REST_MS);
  }

  /**
   * @param {number} frame
   * @param {number} [speed]
   * @param {number} [time] If it is to start part of the way through that frame.
   */
  play(frame, speed, time) {
    const wanted = this.#within(frame);
    this.isDragged = false;
    this.onSeek();
    this.#stopFetching();
    this.#withhold("Pause on a frame to search from it.");
    this.playback.play(time ?? this.timeline.times[wanted], speed);
    this.moveTo(wanted);
  }

  /** @param {number} frame Go there, and play on if it was playing. */
  async seek(frame) {
    if (this.playback.playing) this.play(frame);
    else await this.show(frame);
  }

  /** @param {number[]} [gap] Play on beyond it. With none, stop at the end that was reached. */
  passOver(gap) {
    const isBackwards = this.playback.speed < 0;
    if (!gap) this.show(isBackwards ? this.firstFrame : this.lastFrame);
    else this.play(frameAt(this.timeline, (gap[0] + gap[1]) / 2) + (isBackwards ? 0 : 1));
  }

  /** @param {number} frame */
  moveTo(frame) {
    this.frame = frame;
    this.onMove();
  }

  /**
   * @param {number} frame
   * @param {number | undefined} side
   * @param {AbortSignal} signal
   */
  fetchFrame(frame, side, signal) {
    const path = `videos/${this.video.id}/frames/${frame}/${side ? `?size=${side}` : ""}`;
    return fetchPicture(path, undefined, signal);
  }

  /** @param {number} frame */
  #within(frame) {
    return clamp(Math.round(frame) || 0, this.firstFrame, this.lastFrame);
  }

  /** @param {number} frame Whether its picture would be a better guide than the one on show. */
  #isNearer(frame) {
    return Math.abs(frame - this.frame) < Math.abs(this.#onShow - this.frame);
  }

  /** @param {string} reason */
  #withhold(reason) {
    this.#isExact = false;
    this.screen.withhold?.(reason);
  }

  #stopFetching() {
    clearTimeout(this.#resting);
    this.#previews.abort();
    this.#exactFrames.abort();
  }

  /** No frame is presented in a gap or after the end, so nothing else would notice. */
  #checkForGap() {
    const { playing, hasEnded, time } = this.playback;
    if (!playing) return;
    const gap = hasEnded ? undefined : gapAt(this.timeline, time);
    // The frame before a gap stays on screen, though it may have come too late to be noted.
    if (gap && this.playback.speed > 0 && !this.playback.isLoading) {
      if (this.#playsAgain(frameAt(this.timeline, time))) return;
      this.playback.noteWatched(gap[0] - 2 * TOLERANCE);
    }
    if (gap || hasEnded) this.onRunOut(gap);
  }

  /** @param {number} frame If too much was left out on the way here, go back for it. */
  #playsAgain(frame) {
    const isTooFast = this.#governor.isTooFast(this.frame, frame, this.playback.rate);
    this.playback.limitRate(this.#governor.limit);
    if (!isTooFast) return false;
    this.playback.play(this.timeline.times[this.frame]);
    this.onSlowed();
    return true;
  }

  /** @param {number} frame One that the video element has presented. */
  #follow(frame) {
    if (this.#playsAgain(frame)) return;
    if (frame > this.lastFrame) return this.passOver();
    this.screen.viewport.setSize(this.video);
    this.playback.video.hidden = false;
    this.screen.showsFrame?.((this.#onShow = frame));
    this.moveTo(frame);
  }

  /**
   * @param {number} frame
   * @param {boolean} isExact
   * @param {AbortSignal} signal
   */
  async #fetch(frame, isExact, signal) {
    const { screen, video } = this;
    const { viewport } = screen;
    // A frame may be asked for again while it is on its way.
    if (this.#isExact) return;
    viewport.tell(LOADING, { busy: true });
    const picture = await this.fetchFrame(
      frame,
      isExact ? screen.longestSide : PREVIEW_SIDE,
      signal,
    ).catch((/** @type {Error} */ error) => error);
    const isWanted = isExact && frame === this.frame;
    if (signal.aborted || !(isWanted || this.#isNearer(frame))) return;
    if (picture instanceof Error && !isWanted) return;
    this.playback.video.hidden = true;
    if (picture instanceof Error) {
      // The picture before must not pass for this frame.
      viewport.content.hidden = true;
      viewport.tell(picture.message);
      this.#withhold("This frame could not be loaded.");
    } else if (isWanted) {
      this.#isExact = true;
      screen.show(picture, { video: video.id, frame });
    } else {
      // Stills differ in shape, and a preview does not tell their true size.
      viewport.setSize(video.kind === "stills" ? picture : video);
      viewport.tell("");
      screen.showPreview(picture);
    }
    this.#onShow = picture instanceof Error ? -Infinity : frame;
    screen.showsFrame?.(frame);
  }
}
