/** Marks, under the time bar, where damage took footage. */

import { find } from "../shared/dom.js";
import { position } from "../shared/format.js";
import { frameAt } from "../viewer/playback.js";

/**
 * The bar counts frames, so a stretch that has none is a thin mark.
 * @param {import("../shared/types.js").Video} video
 * @param {import("../shared/types.js").Timeline} timeline
 */
export function markLosses({ lost }, timeline) {
  const last = Math.max(timeline.times.length - 1, 1);
  const marks = lost.map(([start, end]) => {
    const mark = document.createElement("i");
    const [from, to] = [start, end].map((time) => (100 * frameAt(timeline, time)) / last);
    mark.style.left = `${from}%`;
    mark.style.width = `${to - from}%`;
    mark.title = `Lost to damage: ${position(start, 1)} to ${position(end, 1)}`;
    return mark;
  });
  find("#losses").replaceChildren(...marks);
  find("#losses").ariaLabel = marks.map(({ title }) => title).join(". ");
  find("#losses").hidden = !marks.length;
}
