/** A closer look at the card under the pointer: its views, its facts, and its video playing. */

import { Clip } from "../results/clip.js";
import { clamp } from "../viewer/geometry.js";
import { find, say, slotsOf } from "./dom.js";
import { bindKeys } from "./shortcuts.js";
import { showViews } from "./views.js";

/**
 * @typedef {object} Previewed
 * @property {string[]} views
 * @property {string} title
 * @property {string} facts
 * @property {string} [note]
 * @property {?import("../results/clip.js").Playable} clip
 */

/** A pointer that only passes over a card should not set the server cutting its pictures. */
const REST_MS = 350;
const GAP_PIXELS = 10;
const LEAD_SECONDS = 0.5;
const MOST_VIEWS = 4;

export class CardPreview {
  #element = find("#card-preview");
  #slots = slotsOf(this.#element);
  #clip = this.#slots.clip ? new Clip(this.#slots.clip, LEAD_SECONDS) : null;
  /** @type {?Element} The card that it shows, or is about to. */
  #card = null;
  #resting = 0;
  #followsFocus = false;

  /**
   * @param {HTMLElement} grid
   * @param {(card: Element) => Previewed | undefined} describe
   * @param {{onFocus?: boolean}} [options] Whether the keyboard shows it without being asked to.
   */
  constructor(grid, describe, { onFocus = false } = {}) {
    this.describe = describe;
    this.#followsFocus = onFocus;
    if (this.#clip) this.#clip.onFinish = () => this.#clip?.replay();
    // Not pointerover, which also comes when cards move under a pointer that is lying still.
    grid.addEventListener("pointermove", ({ target, pointerType }) => {
      if (pointerType === "touch") return;
      this.#followsFocus &&= onFocus;
      this.#aimAt(/** @type {Element} */ (target));
    });
    for (const name of ["pointerleave", "pointerdown", "wheel", "focusout"]) {
      grid.addEventListener(name, () => this.#aimAt(null), { passive: true });
    }
    const followFocus = () => this.#aimAt(this.#followsFocus ? document.activeElement : null);
    grid.addEventListener("focusin", followFocus);
    grid.addEventListener("keydown", ({ key }) => key === "Escape" && this.#aimAt(null));
    bindKeys(grid, {
      v: () => {
        this.#followsFocus = !this.#followsFocus;
        followFocus();
      },
    });
  }

  /** @param {?Element} target Any part of a card. Anything else puts the preview away. */
  #aimAt(target) {
    const card = target?.closest(".grid .card") ?? null;
    if (card === this.#card) return;
    this.#card = card;
    clearTimeout(this.#resting);
    this.#element.hidden = true;
    this.#clip?.show(null);
    if (card) this.#resting = setTimeout(() => this.#show(card), REST_MS);
  }

  /** @param {Element} card */
  #show(card) {
    const [shown, slots] = [this.describe(card), this.#slots];
    const dialog = document.querySelector("dialog[open]");
    if (!shown || !card.isConnected || (dialog && !dialog.contains(card))) return;
    showViews(slots.views, shown.views.slice(0, MOST_VIEWS));
    say(slots.title, shown.title);
    say(slots.facts, shown.facts);
    say(slots.note, shown.note);
    this.#clip?.show(shown.clip);
    this.#element.hidden = false;
    this.#placeBeside(card.getBoundingClientRect());
  }

  /** @param {DOMRect} card */
  #placeBeside({ left, right, top }) {
    const { offsetWidth: width, offsetHeight: height, style } = this.#element;
    const fitsRight = right + width + 2 * GAP_PIXELS <= innerWidth;
    style.left = `${fitsRight ? right + GAP_PIXELS : Math.max(0, left - GAP_PIXELS - width)}px`;
    style.top = `${clamp(top, GAP_PIXELS, innerHeight - height - GAP_PIXELS)}px`;
  }
}
