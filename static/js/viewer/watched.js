/** Tells the document, in "watched" events, which footage was really played on screen. */

/**
 * @typedef {object} Watched
 * @property {number} video
 * @property {number} revision The video's, by whose times it was played.
 * @property {number} from The time of the earliest frame that was presented.
 * @property {number} to That of the latest, which may be the same.
 * @property {number} speed Negative if backwards.
 */

const REPORT_MS = 1000;
/** A picture that jumps further than this much playing has left footage out. */
export const LONGEST_STEP_SECONDS = 0.5;

/** @param {import("./viewport.js").Viewport} viewport A card's preview is not watching. */
export function isSeen({ element }) {
  const isLeftOut = element.closest('[aria-hidden="true"], .stale');
  return !document.hidden && !isLeftOut && element.checkVisibility();
}

export class WatchedStretch {
  /** @type {?Watched} What has not been reported yet. */
  #stretch = null;
  /** @type {?number} The time of the frame before, unless the play was broken since. */
  #previous = null;
  #since = 0;

  /**
   * A frame has been presented.
   * @param {{videoId: number, revision: number}} source
   * @param {number} time
   * @param {number} speed
   */
  add({ videoId: video, revision }, time, speed) {
    const step = (time - (this.#previous ?? time)) * Math.sign(speed);
    if (step < 0 || step > LONGEST_STEP_SECONDS * Math.max(1, Math.abs(speed))) this.end();
    if (!this.#stretch) {
      const start = this.#previous ?? time;
      this.#stretch = { video, revision, from: start, to: start, speed };
      this.#since = performance.now();
    }
    this.#stretch[speed < 0 ? "from" : "to"] = this.#previous = time;
    if (performance.now() - this.#since >= REPORT_MS) this.report();
  }

  /** @param {number} time Playing starts here, which counts once a frame near it is presented. */
  begin(time) {
    this.report();
    this.#previous = time;
  }

  /** The next frame does not follow on from the last. */
  end() {
    this.report();
    this.#previous = null;
  }

  report() {
    const detail = this.#stretch;
    this.#stretch = null;
    if (detail) document.dispatchEvent(new CustomEvent("watched", { detail }));
  }
}
