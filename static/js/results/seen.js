/** Which sightings the user has had on screen. Only those may be judged in bulk. */

import { find, findAll, findOptional } from "../shared/dom.js";

/** @import { Hit } from "#api" */

/** A picture counts once two looks this far apart have found it, so not if it only flew past. */
const LOOK_MS = 250;
const VISIBLE_SHARE = 0.95;

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

export class Seen {
  /** @type {Set<number>} */
  #ids = new Set();
  /** @type {Map<HTMLImageElement, number>} For each picture in view, how many looks found it. */
  #looks = new Map();

  /**
   * @param {import("./cards.js").Cards<Hit>} cards
   * @param {() => void} onChange
   */
  constructor(cards, onChange) {
    const observer = new IntersectionObserver(
      (entries) => {
        for (const { target, intersectionRatio } of entries) {
          const image = /** @type {HTMLImageElement} */ (target);
          if (intersectionRatio >= VISIBLE_SHARE) this.#looks.set(image, 0);
          else this.#looks.delete(image);
        }
      },
      { threshold: VISIBLE_SHARE },
    );
    cards.whenLaidOut(() => {
      observer.disconnect();
      this.#looks.clear();
      for (const image of findAll("#grid img")) observer.observe(image);
    });
    cards.viewer.onFrame = (hit) => {
      this.#ids.add(hit.id);
      onChange();
    };
    setInterval(() => this.#look() && onChange(), LOOK_MS);
  }

  /** @param {Hit} hit */
  has(hit) {
    return this.#ids.has(hit.id);
  }

  /** @returns {boolean} Whether any more have been seen. */
  #look() {
    const before = this.#ids.size;
    const isAway = document.hidden || findOptional("dialog[open], :popover-open");
    const preview = find("#card-preview").getBoundingClientRect();
    for (const [image, looks] of this.#looks) {
      const isLoaded = image.complete && image.naturalWidth > 0;
      const shows = !isAway && isLoaded && !overlap(image.getBoundingClientRect(), preview);
      this.#looks.set(image, shows ? looks + 1 : 0);
      if (shows && looks) this.#ids.add(Number(image.closest(".card")?.getAttribute("data-key")));
    }
    return this.#ids.size > before;
  }
}
