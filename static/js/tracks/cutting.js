/** Cutting a track where it went wrong, and taking that back. */

import { attempt, send } from "../shared/api.js";
import { find, say, showList } from "../shared/dom.js";

/** @typedef {import("../shared/types.js").Track} Track */

const WHOLE = { first_frame: null, last_frame: null };

export class Cutting {
  /** @type {Track["cut"][]} The user's own cut, before each change to it on this page. */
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
      if (await this.#save("PATCH", "", this.#earlier.at(-1) ?? WHOLE)) this.#earlier.pop();
      this.offer();
    });
  }

  /** Allow the cuts that would remove something and leave something, at the player's frame. */
  offer() {
    const { steps, cuts } = this.track;
    const [first, last, frame] = [steps[0][0], steps[steps.length - 1][0], this.player.frame];
    find("#cut-before").disabled = frame <= first || frame > last;
    find("#cut-after").disabled = frame < first || frame >= last;
    find("#undo-cut").hidden = !cuts.some((cut) => cut.is_yours);
    find("#undo-cut span").textContent = this.#earlier.length ? "Undo" : "Undo my cuts";
    const others = cuts.filter((cut) => !cut.is_yours);
    showList(find("#others-cuts"), others, "#others-cut", ({ what, remove }, cut) => {
      const ends = [
        cut.first_frame !== null && `before frame ${cut.first_frame}`,
        cut.last_frame !== null && `after frame ${cut.last_frame}`,
      ];
      say(what, `${cut.author || "A member"} cut ${ends.filter(Boolean).join(" and ")}.`);
      remove.onclick = async () => {
        await this.#save("DELETE", `cuts/${cut.id}/`);
        this.offer();
      };
    });
  }

  /** @param {Partial<Track["cut"]>} change */
  async #cut(change) {
    const { first_frame, last_frame } = this.track.cuts.find((cut) => cut.is_yours) ?? WHOLE;
    if (await this.#save("PATCH", "", change)) this.#earlier.push({ first_frame, last_frame });
    this.offer();
  }

  /**
   * @param {"PATCH" | "DELETE"} method
   * @param {string} path Under the track's.
   * @param {Partial<Track["cut"]>} [change]
   * @returns {Promise<boolean>} Whether it was saved.
   */
  async #save(method, path, change) {
    if (this.#saving) return false;
    this.#saving = true;
    const saved = await attempt(async () => {
      this.track = await send(method, `tracks/${this.track.id}/${path}`, change);
      this.onChange(this.track);
    }, find("#track-error"));
    this.#saving = false;
    return saved;
  }
}
