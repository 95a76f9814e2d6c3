/** One change: the place before and after, and who was near. */

import { framePage } from "../shared/api.js";
import { find, say, slotsOf } from "../shared/dom.js";
import { caption, company, TITLES, whenChanged } from "./wording.js";

/** @import { Glimpse, PlaceChange } from "#api" */
/** @import { VisitCards } from "../visits/cards.js" */

/** As in changes.css. */
const ASPECT = 4 / 3;
const SURROUNDINGS = 2.2;
const LEAST_WIDTH = 160;

/**
 * @param {HTMLElement} row
 * @param {PlaceChange} change
 * @param {VisitCards} cards
 * @param {boolean} isWhole Whether the pictures show the whole frame.
 */
export function showChange(row, change, cards, isWhole) {
  const slots = slotsOf(find("header", row), { play: "a" });
  say(slots.title, TITLES[change.kind]);
  say(slots.when, whenChanged(change));
  slots.play.href = change.page;
  showGlimpse(find("[data-slot=before]", row), "Before", change.before, isWhole);
  showGlimpse(find("[data-slot=after]", row), "After", change.after, isWhole);
  say(find("[data-slot=company]", row), company(change));
  const near = change.near.map(({ visit, distance, frame, recorded }) => ({
    visit,
    note: distance ? "Nearby" : "At the place",
    when: recorded ?? undefined,
    link: framePage({ video: visit.video, frame, box: null }),
  }));
  cards.show(near, find("[data-slot=near]", row));
}

/**
 * @param {HTMLElement} figure
 * @param {string} side
 * @param {Glimpse} glimpse
 * @param {boolean} isWhole
 */
function showGlimpse(figure, side, glimpse, isWhole) {
  const [image, frame] = [find("img", figure), [0, 0, glimpse.width, glimpse.height]];
  if (image.getAttribute("src") !== glimpse.picture) image.src = glimpse.picture;
  image.onerror = () => (image.alt = `${side}: the picture could not be loaded`);
  find("a", figure).href = framePage(glimpse);
  say(find("figcaption", figure), caption(side, glimpse));

  const [x, y, width, height] = glimpse.box;
  const whole = Math.max(glimpse.width, ASPECT * glimpse.height);
  const close = Math.max(SURROUNDINGS * Math.max(width, ASPECT * height), LEAST_WIDTH);
  const across = isWhole ? whole : Math.min(close, whole);
  const down = across / ASPECT;
  const left = windowStart(x + width / 2, across, glimpse.width);
  const top = windowStart(y + height / 2, down, glimpse.height);
  const place = (/** @type {HTMLElement} */ { style }, /** @type {number[]} */ box) => {
    style.left = `${(100 * (box[0] - left)) / across}%`;
    style.top = `${(100 * (box[1] - top)) / down}%`;
    style.width = `${(100 * box[2]) / across}%`;
    style.height = `${(100 * box[3]) / down}%`;
  };
  place(image, frame);
  place(find("span", figure), glimpse.box);
}

/**
 * A window stays within the picture, or has the picture in its middle.
 * @param {number} middle
 * @param {number} size
 * @param {number} picture
 */
function windowStart(middle, size, picture) {
  if (size >= picture) return (picture - size) / 2;
  return Math.min(Math.max(middle - size / 2, 0), picture - size);
}
