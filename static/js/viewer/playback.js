/** Plays a video at any speed. Browsers cannot play backwards, so that is done by seeking. */

import { find, findOptional } from "../shared/dom.js";
import { Pieces } from "./pieces.js";
import { followFrames } from "./presented.js";
import { frameAt, stepBack, TOLERANCE } from "./timeline.js";
import { isSeen, WatchedStretch } from "./watched.js";

/** @import { Timeline } from "#api" */

/** If a seek takes longer, going backwards slows down rather than leave footage out. */
const LONGEST_SEEK_SECONDS = 0.25;
const PREPARING = "Preparing the video…";
const UNPLAYABLE =
  "This part of the video cannot be played. Its frames can still be stepped through.";

export class Playback {
  playing = false;
  /** Negative if backwards. */
  speed = 1;
  #fastest = Infinity;
  /** @type {?Pieces} */
  #pieces = null;
  /** @type {Pick<Timeline, "times" | "key_frames" | "gaps">} */
  #timeline = { times: [], key_frames: [], gaps: [] };
  /** Where it has got to, or is on its way to. */
  #time = 0;
  #isHeld = false;
  /** It has played to an end, where it waits to be paused or sent elsewhere. */
  hasEnded = false;
  /** Going backwards: the frame that was last sought, and when the time was last moved on. */
  #sought = { frame: 0, at: 0, isReported: false };
  #nextStep = 0;
  #watched = new WatchedStretch();
  #closing = new AbortController();
  #handlers;

  /**
   * @param {import("./viewport.js").Viewport} viewport It holds the video element.
   * @param {HTMLElement | undefined} button Shows play or pause.
   * @param {{onTime: (time: number) => void, onEnd: () => void, onFail?: (why: string) => void}} handlers
   */
  constructor(viewport, button, handlers) {
    const video = (this.video = find("video", viewport.element));
    this.viewport = viewport;
    this.button = button;
    this.#handlers = handlers;
    const { signal } = this.#closing;

    followFrames(video, signal, (seconds) => {
      if (this.#pieces && this.playing && this.speed > 0)
        this.#present((this.#time = this.#pieces.current.start + seconds));
    });
    video.addEventListener("ended", () => this.#endPiece(), { signal });
    video.addEventListener("error", () => this.#recover(), { signal });
    const wait = () => this.playing && this.speed > 0 && viewport.tell(PREPARING, { busy: true });
    video.addEventListener("waiting", wait, { signal });
    for (const leaving of ["pagehide", "visibilitychange"])
      addEventListener(leaving, () => this.#watched.end(), { signal, capture: true });
  }

  /** Give up the element, and the connection that it holds. */
  close() {
    this.pause();
    this.#closing.abort();
    this.#pieces = null;
    this.#keepPicture();
    this.video.hidden = true;
    this.video.removeAttribute("src");
    this.video.load();
  }

  /**
   * @param {number} videoId
   * @param {Pick<Timeline, "pieces"> & Partial<Timeline>} timeline Going backwards needs it all.
   */
  load(videoId, { pieces, times = [], key_frames = [], gaps = [] }) {
    this.#pieces = new Pieces(this.video, videoId, pieces);
    this.#timeline = { times, key_frames, gaps };
  }

  get #hasPicture() {
    return !this.video.seeking && this.video.readyState >= this.video.HAVE_CURRENT_DATA;
  }

  /** Whether it wants to play forwards, and has no picture yet. */
  get isLoading() {
    return this.playing && this.speed > 0 && !this.hasEnded && !this.#hasPicture;
  }

  /** Seconds from the first frame. It runs on between frames. */
  get time() {
    const isRunning = this.playing && this.speed > 0 && this.#hasPicture && !this.video.ended;
    return isRunning && this.#pieces
      ? this.#pieces.current.start + this.video.currentTime
      : this.#time;
  }

  /**
   * @param {number} time Seconds from the first frame.
   * @param {number} [speed]
   */
  play(time, speed = this.speed) {
    this.#watched.begin(time);
    [this.speed, this.#isHeld] = [speed, false];
    this.viewport.tell(PREPARING, { busy: true });
    this.#setPlaying(true);
    this.#playFrom(time);
  }

  /** @param {number} speed Without a seek, if it is playing that way already. */
  changeSpeed(speed) {
    const turns = speed * this.speed < 0;
    if (this.playing && turns) return this.play(this.time, speed);
    this.#watched.report();
    this.speed = speed;
    this.#run();
  }

  /** The speed at which it really plays. */
  get rate() {
    return Math.min(this.speed, this.#fastest);
  }

  /** @param {number} fastest */
  limitRate(fastest) {
    if (fastest === this.#fastest) return;
    this.#fastest = fastest;
    this.changeSpeed(this.speed);
  }

  /** @param {boolean} isHeld Whether to wait, as for another camera to catch up. */
  hold(isHeld) {
    if (isHeld === this.#isHeld) return;
    this.#isHeld = isHeld;
    this.#run();
  }

  pause() {
    this.#watched.end();
    this.viewport.tell("");
    this.#setPlaying(false);
    this.#run();
  }

  /** @param {number} time */
  #playFrom(time) {
    [this.#time, this.hasEnded] = [time, false];
    if (this.speed > 0) this.#seek(time);
    else this.#seekBack(frameAt(this.#timeline, time));
    this.#sought.at = performance.now();
    this.#run();
  }

  /** Make the element, or the steps backwards, go or stop as they now should. */
  #run() {
    const { video, speed } = this;
    const playing = this.playing && !this.hasEnded;
    cancelAnimationFrame(this.#nextStep);
    if (playing && speed < 0) this.#nextStep = requestAnimationFrame(() => this.#stepBack());
    if (!playing || speed < 0 || this.#isHeld) return video.pause();
    video.defaultPlaybackRate = video.playbackRate = this.rate;
    // A pause rejects this promise, and a real failure also arrives as an error event.
    if (!video.ended || video.seeking) video.play().catch(() => {});
  }

  #stepBack() {
    this.#run();
    if (!this.#hasPicture) return;
    const [sought, timeline, now] = [this.#sought, this.#timeline, performance.now()];
    if (!sought.isReported) {
      sought.isReported = true;
      this.#present(timeline.times[sought.frame]);
      if (sought !== this.#sought || !this.playing) return;
    }
    const elapsed = this.#isHeld ? 0 : Math.min((now - sought.at) / 1000, LONGEST_SEEK_SECONDS);
    const { time, frame } = stepBack(timeline, sought.frame, this.#time, -this.speed * elapsed);
    [sought.at, this.#time] = [now, time];
    if (frame < sought.frame) this.#seekBack(frame);
    else if (!frame && !time) this.#end();
  }

  /** @param {number} frame */
  #seekBack(frame) {
    this.#sought = { frame, at: performance.now(), isReported: false };
    this.#seek(this.#timeline.times[frame]);
  }

  /** @param {number} time */
  #seek(time) {
    this.#pieces?.seek(time, () => this.#keepPicture());
  }

  /** An element that is loading is clear, and would show an older picture from the canvas. */
  #keepPicture() {
    const canvas = findOptional("canvas", this.viewport.content);
    if (!this.video.hidden && this.video.readyState >= this.video.HAVE_CURRENT_DATA)
      canvas?.getContext("2d")?.drawImage(this.video, 0, 0, canvas.width, canvas.height);
  }

  /** @param {number} time That of the frame that has come on screen. */
  #present(time) {
    this.viewport.tell("");
    this.#pieces?.prepare(this.speed, this.#closing.signal);
    this.noteWatched(time);
    this.#handlers.onTime(time);
  }

  /** @param {number} time It has been played up to here. */
  noteWatched(time) {
    if (this.#pieces && isSeen(this.viewport)) this.#watched.add(this.#pieces, time, this.rate);
    else this.#watched.end();
  }

  #endPiece() {
    if (!this.playing || this.speed < 0 || !this.#pieces || !this.video.ended) return;
    const { current, next } = this.#pieces;
    this.noteWatched((this.#time = current.end - 2 * TOLERANCE));
    if (next) this.#playFrom(next.start);
    else this.#end();
  }

  #end() {
    this.hasEnded = true;
    this.#run();
    this.#handlers.onEnd();
  }

  async #recover() {
    const pieces = this.#pieces;
    this.video.removeAttribute("src");
    const isNew = await pieces?.encodeAfresh();
    if (pieces !== this.#pieces || !this.playing) return;
    if (isNew) return this.play(this.#time);
    this.pause();
    this.viewport.tell(UNPLAYABLE);
    this.#handlers.onFail?.(UNPLAYABLE);
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    this.playing = playing;
    if (!this.button) return;
    this.button.setAttribute("aria-label", playing ? "Pause" : "Play");
    find(".icon", this.button).className = `icon icon-${playing ? "pause" : "play"}`;
  }
}
