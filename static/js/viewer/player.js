/** Playing, scrubbing and stepping. At rest, the canvas shows the frame that the server decoded. */

import { fetchPicture, get } from "../shared/api.js";
import { find, say } from "../shared/dom.js";
import { clockTime, joined, position } from "../shared/format.js";
import { elapsedAt, timeOrigin } from "../shared/recording.js";
import { bindKeys } from "../shared/shortcuts.js";
import { clamp } from "./geometry.js";
import { frameAt, Playback } from "./playback.js";

/** @import { Timeline } from "#api" */
/** @import { Surveyed } from "../shared/status.js" */

/**
 * @typedef {object} Screen Where the frames go.
 * @property {import("./viewport.js").Viewport} viewport
 * @property {(picture: ImageBitmap, source: {video: number, frame: number}) => void} show
 * @property {(picture: ImageBitmap) => void} showPreview
 * @property {(reason: string) => void} [withhold] Told why the exact frame is not on show.
 * @property {(frame: number) => void} [showsFrame] Told whenever the picture has changed.
 */

const PREVIEW_SIDE = 640;
const STILLS_AT_ONCE = 100;
const JUMP_SECONDS = 5;

export class Player {
  frame = 0;
  firstFrame = 0;
  lastFrame = 0;
  onMove = () => {};
  /**
   * The picture to fetch next. Only one is fetched at a time, and only the latest wish counts.
   * @type {?{frame: number, preview: boolean}}
   */
  #wanted = null;
  #fetching = false;
  #closing = new AbortController();

  /**
   * @param {Screen} screen
   * @param {Surveyed} video
   * @param {Timeline} timeline
   */
  constructor(screen, video, timeline) {
    this.screen = screen;
    this.video = video;
    this.timeline = timeline;
    this.confine(0, video.frame_count - 1);
    this.playback = new Playback(screen.viewport, find("#play"), {
      onTime: (time) => {
        const frame = frameAt(timeline, time);
        if (frame > this.lastFrame) return this.show(this.lastFrame);
        this.playback.video.hidden = false;
        this.#moveTo(frame);
        screen.showsFrame?.(frame);
      },
      onEnd: () => this.show(this.lastFrame),
    });
    this.playback.load(video.id, timeline.pieces);
    this.#connectControls();
  }

  /**
   * Keep to a part of the video, and let the time bar span just that.
   * @param {number} first
   * @param {number} last
   */
  confine(first, last) {
    const [scrubber, number] = [find("input#scrubber"), find("input#frame-number")];
    [this.firstFrame, this.lastFrame] = [first, last];
    scrubber.min = number.min = String(first);
    scrubber.max = number.max = String(last);
    if (this.#wanted && this.frame !== clamp(this.frame, first, last)) this.show(this.frame);
  }

  /** Give up the screen and the controls, so that another player can have them. */
  close() {
    this.#wanted = null;
    this.#closing.abort();
    this.playback.close();
  }

  #connectControls() {
    const [scrubber, number] = [find("input#scrubber"), find("input#frame-number")];
    const { signal } = this.#closing;
    /** @type {(target: EventTarget, type: string, listener: (event: KeyboardEvent) => void) => void} */
    const listen = (target, type, listener) =>
      target.addEventListener(type, /** @type {EventListener} */ (listener), { signal });
    find("fieldset#transport").disabled = false;
    find("#position").classList.toggle("still", this.video.kind === "stills");
    find("#position").classList.toggle("long", !!this.video.recorded);
    find("#play").hidden = this.video.kind === "stills";
    listen(find("#play"), "click", () => this.#playOrPause());
    listen(find("#step-back"), "click", () => this.show(this.frame - 1));
    listen(find("#step-on"), "click", () => this.show(this.frame + 1));
    listen(number, "change", () => this.show(Number(number.value)));
    // Leaving the field goes to its frame, and gives the keys back to the page.
    listen(number, "keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const isDone = ["Enter", "Escape"].includes(event.key);
      if (isDone || /^\D$/.test(event.key)) number.blur();
      if (isDone) event.preventDefault();
    });

    let dragging = false;
    listen(scrubber, "pointerdown", () => {
      dragging = true;
      this.show(this.frame, { preview: true });
    });
    listen(scrubber, "input", () => this.show(scrubber.valueAsNumber, { preview: dragging }));
    for (const release of ["pointerup", "pointercancel"]) {
      listen(window, release, () => {
        if (dragging) this.show(this.frame);
        dragging = false;
      });
    }

    const jump = (/** @type {number} */ seconds) => {
      const frame = frameAt(this.timeline, this.timeline.times[this.frame] + seconds);
      this.show(frame === this.frame ? frame + Math.sign(seconds) : frame);
    };
    bindKeys(find("#play"), { j: () => jump(-JUMP_SECONDS), l: () => jump(JUMP_SECONDS) }, signal);
  }

  #playOrPause() {
    if (this.playback.playing) return this.show(this.frame);
    this.#wanted = null;
    this.screen.withhold?.("Pause on a frame to search from it.");
    const from = this.frame === this.lastFrame ? this.firstFrame : this.frame;
    this.playback.play(this.timeline.times[from]);
  }

  /**
   * Stop on a frame.
   * @param {number} frame
   * @param {{preview?: boolean}} [options] A small, quick picture that cannot be searched from.
   */
  async show(frame, { preview = false } = {}) {
    if (this.playback.playing) this.playback.pause();
    this.#moveTo(clamp(Math.round(frame) || 0, this.firstFrame, this.lastFrame));
    this.screen.withhold?.("Loading the frame…");
    this.#wanted = { frame: this.frame, preview };
    if (this.#fetching) return;
    this.#fetching = true;
    for (let fetched = null; this.#wanted && this.#wanted !== fetched; ) {
      fetched = this.#wanted;
      await this.#fetch(fetched);
    }
    this.#fetching = false;
  }

  /** @param {{frame: number, preview: boolean}} wish */
  async #fetch(wish) {
    const { screen, video } = this;
    const size = wish.preview ? `?size=${PREVIEW_SIDE}` : "";
    screen.viewport.tell("Loading the frame…", { busy: true });
    const picture = await this.#describeStill(wish.frame)
      .then(() => fetchPicture(`videos/${video.id}/frames/${wish.frame}/${size}`))
      .catch((/** @type {Error} */ error) => error);
    if (!this.#wanted) return;
    this.playback.video.hidden = true;
    if (picture instanceof Error) {
      // The picture before must not pass for this frame.
      screen.viewport.content.hidden = true;
      screen.viewport.tell(picture.message);
      screen.withhold?.("This frame could not be loaded.");
    } else if (wish === this.#wanted && !wish.preview) {
      screen.show(picture, { video: video.id, frame: wish.frame });
    } else {
      const { viewport } = screen;
      // Stills differ in shape, and a preview does not tell their true size.
      viewport.setSize(video.kind === "stills" ? picture : video);
      viewport.tell("");
      screen.showPreview(picture);
    }
    screen.showsFrame?.(wish.frame);
  }

  /** @param {number} frame Learn the name and time of this still, and of its neighbours. */
  async #describeStill(frame) {
    const known = this.timeline.stills;
    if (this.video.kind !== "stills" || !known || known[frame]) return;
    const stretch = `first=${frame - (frame % STILLS_AT_ONCE)}&count=${STILLS_AT_ONCE}`;
    const { stills } = await get(`videos/${this.video.id}/timeline/?${stretch}`);
    for (const still of stills) known[still.frame] = still;
    this.showPlace();
  }

  /** Each still has its own time. */
  get #timeGiver() {
    const { kind, time_source } = this.video;
    if (kind !== "stills") return this.video;
    return this.timeline.stills?.[this.frame] ?? { recorded: null, time_source };
  }

  /** What the recorder's clock showed at this frame, in milliseconds, if that is known. */
  get recorderTime() {
    const start = this.#timeGiver.recorded;
    const elapsed = elapsedAt(this.video, this.timeline.times[this.frame]);
    return start ? Date.parse(start) + elapsed * 1000 : null;
  }

  showPlace() {
    const { kind, duration, correction, time_zone } = this.video;
    const time = this.timeline.times[this.frame];
    const still = this.timeline.stills?.[this.frame];
    const place = joined(
      kind === "stills" ? still?.name : `${position(time, 2)} / ${position(duration)}`,
      this.recorderTime !== null && clockTime(this.recorderTime, correction, time_zone),
      still && timeOrigin(this.#timeGiver),
    );
    find("input#scrubber").setAttribute("aria-valuetext", place);
    say(find("#position"), (find("#position").title = place));
  }

  /** @param {number} frame */
  #moveTo(frame) {
    this.frame = frame;
    find("input#scrubber").value = find("input#frame-number").value = String(frame);
    this.showPlace();
    this.onMove();
  }
}
