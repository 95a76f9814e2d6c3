/** Changing a track, one request at a time. */

import { attempt, get } from "../shared/api.js";
import { find } from "../shared/dom.js";

/** @import { Track } from "#api" */

export class TrackSaver {
  #saving = false;

  /**
   * @param {Track} track
   * @param {(track: Track) => void} onChange
   */
  constructor(track, onChange) {
    this.track = track;
    this.onChange = onChange;
    this.path = /** @type {const} */ (`tracks/${track.id}/`);
  }

  /**
   * @param {() => Promise<Track>} request
   * @returns {Promise<boolean>} Whether it was saved.
   */
  async save(request) {
    if (this.#saving) return false;
    this.#saving = true;
    const saved = await attempt(async () => {
      this.track = await request();
      this.onChange(this.track);
    }, find("#track-error"));
    if (!saved) await this.#catchUp();
    this.#saving = false;
    return saved;
  }

  /** A refusal may mean that a colleague has changed it, and a lost answer that it was saved. */
  async #catchUp() {
    this.track = await get(this.path).catch(() => this.track);
    this.onChange(this.track);
  }
}
