/** The query and a sighting at one size: side by side, or in one place to flick between. */

import { find, say, slotsOf } from "../shared/dom.js";
import { paint } from "../viewer/viewport.js";

/** @import { Box } from "../viewer/geometry.js" */

export class Comparison {
  #element = find("#comparison");
  #slots = slotsOf(find("#sighting"), { found: "canvas" });

  constructor() {
    const { pair, flick } = this.#slots;
    pair.addEventListener("click", () => this.showAs(this.#mode === "pair" ? "" : "pair"));
    const turn = () => this.showAs(this.#mode === "found" ? "query" : "found");
    flick.addEventListener("click", turn);
    this.#element.addEventListener("click", turn);
  }

  get #mode() {
    return this.#element.dataset.mode;
  }

  /** @param {"" | "pair" | "query" | "found"} mode With none, the frame shows again. */
  showAs(mode) {
    this.#element.dataset.mode = mode;
    this.#element.hidden = !mode;
    this.#slots.pair.ariaPressed = String(mode === "pair");
    this.#slots.flick.ariaPressed = String(mode === "query" || mode === "found");
    this.#slots.whole.ariaPressed = String(!mode);
  }

  /** @param {string} message Stands in for the sighting until it is painted. */
  clear(message) {
    this.#slots.found.width = 0;
    say(this.#slots["found-caption"], message);
  }

  /**
   * The card's crop has a margin and the query's has none, so only the box itself lines up.
   * @param {ImageBitmap} frame
   * @param {Box} box
   */
  show(frame, box) {
    paint(this.#slots.found, frame, box);
    say(this.#slots["found-caption"], "Found");
  }
}
