/** A browser that cannot decode fast enough leaves footage out. This slows the playing instead. */

import { LONGEST_STEP_SECONDS } from "./watched.js";

/** After this long without trouble, a faster rate is tried again. */
const RECOVERY_MS = 15_000;

export class Governor {
  /** The fastest rate that is thought to work. */
  limit = Infinity;
  #changedAt = 0;

  /** @param {number[]} times Of every frame. */
  constructor(times) {
    this.times = times;
  }

  /**
   * The picture has gone from one frame to another.
   * @param {number} from
   * @param {number} to
   * @param {number} rate
   * @returns {boolean} Whether the frames between must be played again, at the new limit.
   */
  isTooFast(from, to, rate, now = performance.now()) {
    const { times } = this;
    // By counting frames, so that a recorder's pause is not taken for something left out.
    const interval = Math.min(times[from + 1] - times[from], times[to] - times[to - 1]);
    const hasJumped = rate > 1 && (to - from - 1) * interval > LONGEST_STEP_SECONDS * rate;
    if (hasJumped) [this.limit, this.#changedAt] = [rate / 2, now];
    else if (now - this.#changedAt > RECOVERY_MS)
      [this.limit, this.#changedAt] = [this.limit * 2, now];
    return hasJumped;
  }
}
