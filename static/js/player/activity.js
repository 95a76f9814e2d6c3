/** Activity on the time bar, skipping to it, and playing nothing else. */

import { get } from "../shared/api.js";
import { find, toggle } from "../shared/dom.js";
import { markStretches } from "../viewer/marks.js";
import { frameAt } from "../viewer/timeline.js";
import { note } from "./note.js";
import { notQuiet } from "./quiet.js";

/** @import { Activity } from "#api" */

/** Pressing Previous within this much playing of a start means the start before. */
const GRACE_SECONDS = 1.5;

export class ActivityBar {
  /** @type {?{activity: Activity, frames: number[][]}} With the frames that are not quiet. */
  #known = null;
  #asked = "";
  #skipButton = find("button#skip-quiet");

  /** @param {import("./camera-player.js").CameraPlayer} main */
  constructor(main) {
    this.main = main;
    main.on("open", () => {
      [this.#known, this.#asked] = [null, ""];
      find("#activity").hidden = find("#unknown-activity").hidden = true;
      this.refresh();
    });
    main.addEventListener("move", () => this.#passOverQuiet());
    find("#previous-activity").addEventListener("click", () => this.#skip(-1));
    find("#next-activity").addEventListener("click", () => this.#skip(1));
    this.#skipButton.addEventListener("click", () => {
      if (main.others.length) return note("Quiet time is not skipped while other cameras play.");
      const skips = toggle(this.#skipButton);
      note(skips ? "Playing only where people or vehicles were found." : "Playing everything.");
    });
  }

  /** Ask again if the video's visits have changed, or the last answer never came. */
  async refresh() {
    const { player } = this.main;
    const { id, visits_status, visit_count } = player.video;
    const state = `${id} ${visits_status} ${visit_count}`;
    if (state === this.#asked) return;
    this.#asked = state;
    const activity = await get(`videos/${id}/activity/`).catch(() => null);
    if (state !== this.#asked || player !== this.main.player) return;
    if (!activity) this.#asked = "";
    else this.#show(activity);
  }

  /** @param {Activity} activity */
  #show(activity) {
    const { player } = this.main;
    const frames = notQuiet(activity).map((span) => span.map((at) => frameAt(player.timeline, at)));
    this.#known = { activity, frames };
    const active = activity.stretches.map(({ start, end }) => [start, end]);
    markStretches(find("#activity"), player, active, "Activity");
    markStretches(find("#unknown-activity"), player, activity.unknown, "Activity not known");
    return this.#known;
  }

  #passOverQuiet() {
    const { playing, isBusy, others, speed, player } = this.main;
    if (others.length) this.#skipButton.ariaPressed = "false";
    if (!playing || isBusy || this.#skipButton.ariaPressed !== "true" || !this.#known) return;
    const { frame } = player;
    if (!this.#known.frames.some(([first, last]) => first <= frame && frame <= last))
      this.#skip(Math.sign(speed), { isAutomatic: true });
  }

  /**
   * @param {number} way
   * @param {{isAutomatic?: boolean}} [options]
   */
  #skip(way, { isAutomatic = false } = {}) {
    const { main } = this;
    const { player, video, playing, speed } = main;
    // Played backwards, a stretch is entered at its end.
    const side = playing && speed < 0 ? 1 : 0;
    const grace = playing && way * speed < 0 ? GRACE_SECONDS * speed : 0;
    const here = frameAt(player.timeline, player.timeline.times[player.frame] - grace);
    main.go(async () => {
      const known = this.#known ?? (await get(`videos/${video.id}/activity/`));
      if (player !== main.player) return null;
      const { activity, frames } = "frames" in known ? known : this.#show(known);
      if (!activity.known) {
        note(`Activity is not known in this file. ${activity.reason}`);
        return null;
      }
      const beyond = frames.map((span) => span[side]).filter((frame) => way * (frame - here) > 0);
      if (beyond.length) return { video: video.id, frame: beyond.at(way > 0 ? 0 : -1) };

      const file = await main.neighbour(way, { active: true });
      if (!file) {
        if (isAutomatic) main.pause();
        const where =
          video.camera && video.recorded ? "in this camera's dated files" : "in this file";
        note(`There is no ${way > 0 ? "later" : "earlier"} activity ${where}.`);
        return null;
      }
      const there = await get(`videos/${file.video}/activity/`);
      const seconds = notQuiet(there).at(way > 0 ? 0 : -1)?.[side] ?? file.seconds;
      const doubt = there.known ? "" : `Activity is not known in this file. ${there.reason}`;
      return { video: file.video, seconds, note: doubt };
    });
  }
}
