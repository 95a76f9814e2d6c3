/** Cutting a track where it went wrong, and taking that back. */

import { send } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { endFrames } from "./steps.js";

/** @import { Cut } from "#api" */

const WHOLE = { first_frame: null, last_frame: null };

export class Cutting {
  /** @type {Cut[]} The user's own cut, before each change to it on this page. */
  #earlier = [];

  /**
   * @param {import("./saving.js").TrackSaver} saver
   * @param {import("../viewer/player.js").Player} player
   */
  constructor(saver, player) {
    this.saver = saver;
    this.player = player;
    find("#cut-before").addEventListener("click", () => this.#cut({ first_frame: player.frame }));
    find("#cut-after").addEventListener("click", () => this.#cut({ last_frame: player.frame }));
    find("#undo-cut").addEventListener("click", async () => {
      if (await this.#change(this.#earlier.at(-1) ?? WHOLE)) this.#earlier.pop();
      this.offer();
    });
  }

  /** Allow the cuts that would remove something and leave something, at the player's frame. */
  offer() {
    const { cuts } = this.saver.track;
    const [{ first, last }, { frame }] = [endFrames(this.saver.track), this.player];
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
      remove.onclick = () =>
        this.saver.save(() => send("DELETE", `${this.saver.path}cuts/${cut.id}/`));
    });
  }

  /** @param {Partial<Cut>} change */
  async #cut(change) {
    const { first_frame, last_frame } = this.saver.track.cuts.find((cut) => cut.is_yours) ?? WHOLE;
    if (await this.#change(change)) this.#earlier.push({ first_frame, last_frame });
    this.offer();
  }

  /** @param {Partial<Cut>} change */
  #change(change) {
    return this.saver.save(() => send("PATCH", this.saver.path, change));
  }
}
