/** Between a video's seconds and corrected time, which is in milliseconds since 1970. */

import { elapsedAt } from "../shared/recording.js";

/** @import { Timeline, Video } from "#api" */

/**
 * @param {Pick<Video, "corrected" | "clock_knots">} video
 * @param {number} seconds
 * @returns {?number} Null if the video has no recording time.
 */
export function momentOf(video, seconds) {
  return video.corrected ? Date.parse(video.corrected) + 1000 * elapsedAt(video, seconds) : null;
}

/** A stretch of a video with no gap, through which its clock runs evenly. */
export class EvenRun {
  /**
   * The run round one place whose time is known.
   * @param {{clock_knots: number[][], duration: number}} video
   * @param {Pick<Timeline, "gaps">} timeline
   * @param {number} seconds
   * @param {number} moment
   */
  constructor({ clock_knots: knots, duration }, { gaps }, seconds, moment) {
    this.seconds = seconds;
    this.moment = moment;
    this.pace = 1000 * (knots.findLast(([start]) => start <= seconds)?.[2] ?? 1);
    const edges = [...knots.map(([start]) => start), ...gaps.flat()].sort((a, b) => a - b);
    this.from = this.momentAt(edges.findLast((edge) => edge <= seconds) ?? 0);
    this.to = this.momentAt(Math.min(duration, edges.find((edge) => edge > seconds) ?? duration));
  }

  /** @param {number} seconds */
  momentAt(seconds) {
    return this.moment + this.pace * (seconds - this.seconds);
  }

  /** @param {number} moment */
  secondsAt(moment) {
    return this.seconds + (this.pace && (moment - this.moment) / this.pace);
  }
}
