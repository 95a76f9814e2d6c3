/** Cutting a track where it went wrong, and taking that back. */

import { attempt, send } from "../shared/api.js";
import { find } from "../shared/dom.js";

/** @typedef {import("../shared/types.js").Track} Track */

const WHOLE = { first_frame: null, last_frame: null };

export class Cutting {
  /** @type {Track["cut"][]} What each cut on this page replaced. */
  #earlier = [];
  #saving = false;

  /**
   * @param {Track} track
   * @param {import("../viewer/player.js").Player} player
   * @param {(track: Track) => void} onChange
   */
  constructor(track, player, onChange) {
    this.track = track;
    this.player = player;
    this.onChange = onChange;
    find("#cut-before").addEventListener("click", () => this.#cut({ first_frame: player.frame }));
    find("#cut-after").addEventListener("click", () => this.#cut({ last_frame: player.frame }));
    find("#undo-cut").addEventListener("click", async () => {
      if (await this.#save(this.#earlier.at(-1) ?? WHOLE)) this.#earlier.pop();
      this.offer();
    });
  }

  /** Allow the cuts that would remove something and leave something, at the player's frame. */
  offer() {
    const { steps, cut } = this.track;
    const [first, last, frame] = [steps[0][0], steps[steps.length - 1][0], this.player.frame];
    find("#cut-before").disabled = frame <= first || frame > last;
    find("#cut-after").disabled = frame < first || frame >= last;
    find("#undo-cut").hidden = cut.first_frame === null && cut.last_frame === null;
    find("#undo-cut span").textContent = this.#earlier.length ? "Undo" : "Restore all";
  }

  /** @param {Partial<Track["cut"]>} change */
  async #cut(change) {
    const before = this.track.cut;
    if (await this.#save(change)) this.#earlier.push(before);
    this.offer();
  }

  /**
   * @param {Partial<Track["cut"]>} change
   * @returns {Promise<boolean>} Whether it was saved.
   */
  async #save(change) {
    if (this.#saving) return false;
    this.#saving = true;
    const saved = await attempt(async () => {
      this.track = await send("PATCH", `tracks/${this.track.id}/`, change);
      this.onChange(this.track);
    }, find("#track-error"));
    this.#saving = false;
    return saved;
  }
}
