/** A pane with the controls of parts/transport.html: playing, scrubbing and stepping. */

import { get } from "../shared/api.js";
import { find, say } from "../shared/dom.js";
import { clockTime, joined, position } from "../shared/format.js";
import { elapsedAt, timeOrigin } from "../shared/recording.js";
import { bindKeys } from "../shared/shortcuts.js";
import { Pane } from "./pane.js";
import { frameAt } from "./timeline.js";

/** @import { Timeline } from "#api" */
/** @import { Surveyed } from "../shared/status.js" */

const STILLS_AT_ONCE = 100;
const JUMP_SECONDS = 5;

export class Player extends Pane {
  /** Told when Play is pressed where there is nothing left to play. */
  onPlayAtEnd = () => this.replay();
  #closing = new AbortController();
  #isPlaced = false;

  /**
   * @param {import("./pane.js").Screen} screen
   * @param {Surveyed} video
   * @param {Timeline} timeline
   */
  constructor(screen, video, timeline) {
    super(screen, video, timeline, find("#play"));
    this.confine(this.firstFrame, this.lastFrame);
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
    if (this.#isPlaced && (this.frame < first || this.frame > last)) this.show(this.frame);
  }

  /** Give up the controls too. */
  close() {
    this.#closing.abort();
    super.close();
  }

  #connectControls() {
    const [scrubber, number] = [find("input#scrubber"), find("input#frame-number")];
    const { signal } = this.#closing;
    /** @type {(target: EventTarget, type: string, listener: (event: KeyboardEvent) => void) => void} */
    const listen = (target, type, listener) =>
      target.addEventListener(type, /** @type {EventListener} */ (listener), { signal });
    const pause = () => this.playback.playing && this.show(this.frame);
    find("fieldset#transport").disabled = false;
    find("#position").classList.toggle("still", this.video.kind === "stills");
    find("#position").classList.toggle("long", !!this.video.recorded);
    find("#play").hidden = this.video.kind === "stills";
    listen(find("#play"), "click", () => pause() || this.resume());
    listen(find("#step-back"), "click", () => this.show(this.frame - 1));
    listen(find("#step-on"), "click", () => this.show(this.frame + 1));
    // Footage must not go by while nobody can see it.
    listen(document, "visibilitychange", () => document.hidden && pause());
    listen(number, "focus", pause);
    listen(number, "change", () => this.show(Number(number.value)));
    // Leaving the field goes to its frame, and gives the keys back to the page.
    listen(number, "keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const isDone = ["Enter", "Escape"].includes(event.key);
      if (isDone || /^\D$/.test(event.key)) number.blur();
      if (isDone) event.preventDefault();
    });

    let dragged = false;
    listen(scrubber, "pointerdown", () => {
      dragged = true;
      pause();
    });
    listen(scrubber, "input", () => this.show(scrubber.valueAsNumber, { dragged }));
    for (const release of ["pointerup", "pointercancel"]) {
      listen(window, release, () => {
        if (dragged) this.show(this.frame);
        dragged = false;
      });
    }

    const jump = (/** @type {number} */ seconds) => {
      const frame = frameAt(this.timeline, this.timeline.times[this.frame] + seconds);
      this.seek(frame === this.frame ? frame + Math.sign(seconds) : frame);
    };
    bindKeys(find("#play"), { j: () => jump(-JUMP_SECONDS), l: () => jump(JUMP_SECONDS) }, signal);
  }

  resume() {
    const end = this.playback.speed < 0 ? this.firstFrame : this.lastFrame;
    if (this.frame === end) this.onPlayAtEnd();
    else this.play(this.frame);
  }

  replay() {
    this.play(this.playback.speed < 0 ? this.lastFrame : this.firstFrame);
  }

  /** @type {Pane["fetchFrame"]} */
  async fetchFrame(frame, side, signal) {
    await this.#describeStill(frame);
    return super.fetchFrame(frame, side, signal);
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
  moveTo(frame) {
    this.#isPlaced = true;
    find("input#scrubber").value = find("input#frame-number").value = String(frame);
    super.moveTo(frame);
    this.showPlace();
  }
}
