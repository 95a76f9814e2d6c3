/** Another camera beside the main one. It shows the main one's moment, or says why it cannot. */

import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { clockTime, wallClock } from "../shared/format.js";
import { Pane } from "../viewer/pane.js";
import { frameAt } from "../viewer/timeline.js";
import { paint, Viewport } from "../viewer/viewport.js";
import { EvenRun } from "./clock.js";
import { footageNear, loadFootage } from "./footage.js";

/**
 * @typedef {object} Lead Where the main camera is.
 * @property {number} moment
 * @property {number} speed 0 if it is paused.
 * @property {boolean} isDragged
 * @property {boolean} isLoading
 */

/** These three are milliseconds of playing. A camera that is this far ahead waits for the rest. */
export const IN_STEP_MS = 120;
/** A picture that is further from the moment than this is not shown. */
const STALE_MS = 600;
/** Further out than this, a seek is quicker than waiting. */
const JUMP_MS = 1500;
/** A colleague may correct a clock or add footage. */
const RECHECK_MS = 15_000;
const RETRY_MS = 3000;

export class Companion {
  element = fromTemplate("#companion");
  slots = slotsOf(this.element, { lead: "button" });
  viewport = new Viewport(find(".viewport", this.element));
  /** @type {?Pane} */
  pane = null;
  /** @type {{from: number, to: number, run?: EvenRun}} The times for which the last answer holds. */
  #known = { from: Infinity, to: -Infinity };
  #askedAt = -Infinity;
  #isAsking = false;
  #isClosed = false;
  #cannotPlay = false;
  /** @type {?number[]} The moments between which the picture on show is the right one. */
  #pictured = null;
  /** The frame, and manner, that was last asked of a pane at rest. */
  #restingOn = "";

  /** @param {import("./footage.js").Camera} camera */
  constructor(camera) {
    this.camera = camera;
    say(this.slots.name, camera.name);
  }

  close() {
    this.#isClosed = true;
    this.pane?.close();
    this.element.remove();
  }

  /**
   * Call this often.
   * @param {Lead} lead
   * @returns {number} The milliseconds of playing by which it is behind.
   */
  follow(lead) {
    const { from, to, run } = this.#known;
    const isKnown = from <= lead.moment && lead.moment <= to;
    const hasFailed = this.viewport.content.hidden && this.element.dataset.state !== "absent";
    const isDue = performance.now() - this.#askedAt > (hasFailed ? RETRY_MS : RECHECK_MS);
    if (!isKnown || (isDue && !document.hidden)) this.#ask(lead.moment);
    this.#hideIfStale(lead);
    if (!isKnown) {
      this.pane?.playback.hold(true);
      // What was said of the last moment may be false of this one.
      if (!run) this.viewport.tell("Looking for the footage…", { busy: true });
      return Infinity;
    }
    if (!run || !this.pane) return 0;
    if (lead.speed) return this.#keepUp(this.pane, run, lead);
    const frame = frameAt(this.pane.timeline, run.secondsAt(lead.moment));
    const wanted = `${frame} ${lead.isDragged}`;
    if (wanted !== this.#restingOn) this.pane.show(frame, { dragged: lead.isDragged });
    [this.#restingOn, this.#cannotPlay] = [wanted, false];
    return 0;
  }

  /**
   * @param {Pane} pane
   * @param {EvenRun} run
   * @param {Lead} lead
   */
  #keepUp(pane, run, { moment, speed, isLoading }) {
    if (this.#cannotPlay) return 0;
    const { playback } = pane;
    const behind = () => ((moment - run.momentAt(pane.time)) * Math.sign(speed)) / paceOf(speed);
    this.#restingOn = "";
    if (!playback.playing || speed * playback.speed < 0 || Math.abs(behind()) > JUMP_MS) {
      const seconds = run.secondsAt(moment);
      pane.play(frameAt(pane.timeline, seconds), speed, seconds);
    } else if (speed !== playback.speed) {
      playback.changeSpeed(speed);
    }
    if (isLoading || behind() < -IN_STEP_MS) playback.hold(true);
    else if (behind() >= -IN_STEP_MS / 2) playback.hold(false);
    return playback.isLoading ? Infinity : behind();
  }

  /** @param {Lead} lead While it is dragged, a key frame stands in, under its own time. */
  #hideIfStale({ moment, speed, isDragged }) {
    const [start, end] = this.#pictured ?? [Infinity, -Infinity];
    const off = Math.max(start - moment, moment - end) / paceOf(speed);
    const { from, to } = this.#known;
    const standsIn = isDragged && from <= Math.min(moment, end) && Math.max(moment, start) <= to;
    const isStale = off > STALE_MS && !standsIn;
    this.element.classList.toggle("stale", isStale);
    say(this.slots.time, isStale ? "" : wallClock(start).time);
  }

  /** @param {number} moment */
  async #ask(moment) {
    if (this.#isAsking) return;
    this.#isAsking = true;
    try {
      const { at, previous, next } = await footageNear(this.camera, moment);
      const footage = at && (await loadFootage(at.video));
      if (this.#isClosed) return;
      if (at && footage) this.#open(footage, at.seconds, moment);
      else {
        const then = next ? `\nNext: ${clockTime(next.time)}` : "";
        this.#blank(`No footage at this time.${then}`, "absent");
        const [from, to] = [previous, next].map((place) => place && Date.parse(place.time));
        this.#known = {
          from: Math.min(from ?? -Infinity, moment),
          to: Math.max(to ?? Infinity, moment),
        };
      }
    } catch (error) {
      // It then holds nothing up, and tries again at the next check.
      this.#blank(/** @type {Error} */ (error).message, "failed");
      this.#known = { from: -Infinity, to: Infinity };
    } finally {
      [this.#isAsking, this.#askedAt] = [false, performance.now()];
    }
  }

  /**
   * @param {string} message
   * @param {string} state
   */
  #blank(message, state) {
    this.pane?.close();
    this.pane = this.#pictured = null;
    this.element.dataset.state = state;
    this.viewport.content.hidden = true;
    this.viewport.tell(message);
  }

  /**
   * @param {import("./footage.js").Footage} footage
   * @param {number} seconds
   * @param {number} moment The corrected time of that second.
   */
  #open({ video, timeline }, seconds, moment) {
    const run = new EvenRun(video, timeline, seconds, moment);
    this.#known = { from: run.from, to: run.to, run };
    this.element.dataset.state = "present";
    // A frame that did not load is tried again.
    if (this.viewport.content.hidden) this.#restingOn = "";
    if (this.pane?.video.id === video.id && this.pane.video.revision === video.revision) return;
    this.pane?.close();
    const { viewport } = this;
    /** @param {ImageBitmap} picture */
    const show = (picture) => {
      viewport.setSize(video);
      viewport.tell("");
      paint(find("canvas", this.element), picture);
      picture.close();
    };
    const showsFrame = (/** @type {number} */ frame) => {
      const { run: now = run } = this.#known;
      const times = [timeline.times[frame], timeline.times[frame + 1] ?? video.duration];
      this.#pictured = times.map((time) => Math.min(now.momentAt(time), now.to));
      Object.assign(this.element.dataset, { video: video.id, frame });
    };
    const screen = { viewport, show, showPreview: show, showsFrame, longestSide: 1920 };
    this.pane = new Pane(screen, video, timeline);
    this.pane.onRunOut = () => {};
    this.pane.onFail = async () => {
      this.#cannotPlay = true;
    };
    [this.#restingOn, this.#cannotPlay] = ["", false];
  }
}

/** @param {number} speed Slow play is no reason to ask for more than a browser can keep to. */
function paceOf(speed) {
  return Math.max(1, Math.abs(speed));
}
