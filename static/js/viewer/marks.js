/** Marks along the time bar. */

import { find } from "../shared/dom.js";
import { span } from "../shared/format.js";
import { clamp } from "./geometry.js";
import { frameAt } from "./timeline.js";

/** @import { Video } from "#api" */

/**
 * The bar counts frames, so a stretch that has none is a thin mark.
 * @param {HTMLElement} lane
 * @param {import("./player.js").Player} player
 * @param {number[][]} stretches The start and end of each, in seconds.
 * @param {string} meaning
 */
export function markStretches(lane, { timeline, firstFrame, lastFrame }, stretches, meaning) {
  const length = Math.max(lastFrame - firstFrame, 1);
  const marks = stretches.flatMap((stretch) => {
    const shares = stretch.map((time) => (100 * (frameAt(timeline, time) - firstFrame)) / length);
    if (shares[1] < 0 || shares[0] > 100) return [];
    const [from, to] = shares.map((share) => clamp(share, 0, 100));
    const mark = document.createElement("i");
    mark.style.left = `${from}%`;
    mark.style.width = `${to - from}%`;
    mark.title = `${meaning}: ${span(stretch)}`;
    return mark;
  });
  lane.replaceChildren(...marks);
  lane.ariaLabel = marks.map(({ title }) => title).join(". ");
  lane.hidden = !marks.length;
}

/**
 * @param {import("./player.js").Player} player
 * @param {Video} video
 */
export function markLosses(player, { lost }) {
  markStretches(find("#losses"), player, lost, "Lost to damage");
}
