/** Cutting a track where it went wrong, and taking that back. */

import { attempt, send } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";

/** @import { Cut, Track } from "#api" */

const WHOLE = { first_frame: null, last_frame: null };

export class Cutting {
  /** @type {Cut[]} The user's own cut, before each change to it on this page. */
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
      if (await this.#change(this.#earlier.at(-1) ?? WHOLE)) this.#earlier.pop();
      this.offer();
    });
  }

  /** Allow the cuts that would remove something and leave something, at the player's frame. */
  offer() {
    const { steps, cuts } = this.track;
    const [first, last, frame] = [steps[0][0], steps[steps.length - 1][0], this.player.frame];
    find("button#cut-before").disabled = frame <= first || frame > last;
    find("button#cut-after").disabled = frame < first || frame >= last;
    find("#undo-cut").hidden = !cuts.some((cut) => cut.is_yours);
    find("#undo-cut span").textContent = this.#earlier.length ? "Undo" : "Undo my cuts";
    const others = cuts.filter((cut) => !cut.is_yours);
    showList(find("#others-cuts"), others, "#others-cut", (row, cut) => {
      const { what, remove } = slotsOf(row);
      const ends = [
        cut.first_frame !== null && `before frame ${cut.first_frame}`,
        cut.last_frame !== null && `after frame ${cut.last_frame}`,
      ];
      say(what, `${cut.author || "A member"} cut ${ends.filter(Boolean).join(" and ")}.`);
      remove.onclick = async () => {
        await this.#save(() => send("DELETE", `tracks/${this.track.id}/cuts/${cut.id}/`));
        this.offer();
      };
    });
  }

  /** @param {Partial<Cut>} change */
  async #cut(change) {
    const { first_frame, last_frame } = this.track.cuts.find((cut) => cut.is_yours) ?? WHOLE;
    if (await this.#change(change)) this.#earlier.push({ first_frame, last_frame });
    this.offer();
  }

  /** @param {Partial<Cut>} change */
  #change(change) {
    return this.#save(() => send("PATCH", `tracks/${this.track.id}/`, change));
  }

  /**
   * @param {() => Promise<Track>} request
   * @returns {Promise<boolean>} Whether it was saved.
   */
  async #save(request) {
    if (this.#saving) return false;
    this.#saving = true;
    const saved = await attempt(async () => {
      this.track = await request();
      this.onChange(this.track);
    }, find("#track-error"));
    this.#saving = false;
    return saved;
  }
}
