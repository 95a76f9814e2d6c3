/** Saving the frame on show, or a clip round it. The server makes the file, and logs it. */

import { attempt, download } from "../shared/api.js";
import { find, findOptional, say, slotsOf } from "../shared/dom.js";
import { joined, position } from "../shared/format.js";
import { markStretches } from "../viewer/marks.js";
import { frameAt } from "../viewer/timeline.js";
import { note } from "./note.js";
import { readPosition } from "./positions.js";

/** A clip whose ends were not marked has this much to either side. */
const USUAL_SECONDS = 5;

export class Saving {
  /** @type {?number} The frame that was marked as one end of a clip. */
  #marked = null;
  #isSaving = false;
  #dialog = find("dialog#save-dialog");
  #slots = slotsOf(this.#dialog, { from: "input", to: "input" });

  /** @param {import("./camera-player.js").CameraPlayer} main */
  constructor(main) {
    this.main = main;
    main.addEventListener("open", () => {
      if (this.#marked !== null) note("A clip lies within one file, so its mark was dropped.");
      this.#mark(null);
    });
    find("#save").addEventListener("click", () => this.#open());
    findOptional("#mark-clip")?.addEventListener("click", () => {
      if (this.#marked !== null) return this.#open();
      this.#mark(main.player.frame);
      note("One end of the clip is marked. Go to the other, and press Y again.");
    });
    this.#slots.cancel.addEventListener("click", () => this.#dialog.close());
    this.#slots.still.addEventListener("click", () =>
      this.#save("still", () => ({ frame: main.player.frame })),
    );
    find("form", this.#dialog).addEventListener("submit", (event) => {
      event.preventDefault();
      this.#save("clip", () => {
        const [first_frame, last_frame] = [this.#slots.from, this.#slots.to].map(({ value }) =>
          frameAt(main.player.timeline, readPosition(value, main.video.duration)),
        );
        return { first_frame, last_frame };
      });
    });
  }

  /** @param {?number} frame */
  #mark(frame) {
    const { player } = this.main;
    const time = player.timeline.times[frame ?? 0];
    this.#marked = frame;
    findOptional("#mark-clip")?.setAttribute("aria-pressed", String(frame !== null));
    markStretches(find("#clip-mark"), player, frame === null ? [] : [[time, time]], "Clip's end");
  }

  #open() {
    this.main.pause();
    const [{ timeline, frame, time, video }, slots] = [this.main.player, this.#slots];
    const isMarked = this.#marked !== null;
    const ends =
      this.#marked === null
        ? [frameAt(timeline, time - USUAL_SECONDS), frameAt(timeline, time + USUAL_SECONDS)]
        : [this.#marked, frame].sort((a, b) => a - b);
    [slots.from.value, slots.to.value] = ends.map((end) => position(timeline.times[end], 3));
    this.#mark(null);
    note("");
    say(slots.name, joined(video.name, `frame ${frame}`));
    say(slots.error, "");
    slots.clip.hidden = video.kind !== "video";
    this.#dialog.showModal();
    (isMarked ? slots["save-clip"] : slots.still).focus();
  }

  /**
   * @param {"still" | "clip"} kind
   * @param {() => object} fields
   */
  async #save(kind, fields) {
    if (this.#isSaving) return;
    const { progress, error } = this.#slots;
    this.#isSaving = true;
    progress.hidden = false;
    const isSaved = await attempt(async () => {
      note(`Saved ${await download(`videos/${this.main.video.id}/${kind}/`, fields())}`);
    }, error);
    this.#isSaving = false;
    progress.hidden = true;
    if (isSaved) this.#dialog.close();
    else if (!this.#dialog.open) say(find("#page-error"), error.textContent);
  }
}
