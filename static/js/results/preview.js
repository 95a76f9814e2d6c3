/** A closer look at the card under the pointer: its views, its facts, and its video playing. */

import { find, say, slotsOf } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { bindKeys } from "../shared/shortcuts.js";
import { showViews } from "../shared/views.js";
import { clamp } from "../viewer/geometry.js";
import { Clip } from "./clip.js";
import { isWhole, lengthOf, whenOf, whereOf } from "./wording.js";

/** A pointer that only passes over a card should not set the server cutting its pictures. */
const REST_MS = 350;
const GAP_PIXELS = 10;
const LEAD_SECONDS = 0.5;
const MOST_VIEWS = 4;

export class Preview {
  #element = find("#card-preview");
  #slots = slotsOf(this.#element);
  #clip = this.#slots.clip ? new Clip(this.#slots.clip, LEAD_SECONDS) : null;
  /** @type {?Element} The card that it shows, or is about to. */
  #card = null;
  #resting = 0;
  #followsFocus = false;

  /**
   * @param {HTMLElement} grid
   * @param {(card: Element) => import("./wording.js").ShownHit | undefined} hitAt
   */
  constructor(grid, hitAt) {
    this.hitAt = hitAt;
    if (this.#clip) this.#clip.onFinish = () => this.#clip?.replay();
    // Not pointerover, which also comes when cards move under a pointer that is lying still.
    grid.addEventListener("pointermove", ({ target, pointerType }) => {
      if (pointerType === "touch") return;
      this.#followsFocus = false;
      this.#aimAt(/** @type {Element} */ (target));
    });
    for (const name of ["pointerleave", "pointerdown", "wheel", "focusout"]) {
      grid.addEventListener(name, () => this.#aimAt(null), { passive: true });
    }
    const followFocus = () => this.#aimAt(this.#followsFocus ? document.activeElement : null);
    grid.addEventListener("focusin", followFocus);
    bindKeys(grid, {
      v: () => {
        this.#followsFocus = !this.#followsFocus;
        followFocus();
      },
    });
  }

  /** @param {?Element} target Any part of a card. Anything else puts the preview away. */
  #aimAt(target) {
    const card = target?.closest("#grid .card") ?? null;
    if (card === this.#card) return;
    this.#card = card;
    clearTimeout(this.#resting);
    this.#element.hidden = true;
    this.#clip?.show(null);
    if (card) this.#resting = setTimeout(() => this.#show(card), REST_MS);
  }

  /** @param {Element} card */
  #show(card) {
    const [hit, slots] = [this.hitAt(card), this.#slots];
    if (!hit || !card.isConnected || document.querySelector("dialog[open]")) return;
    showViews(slots.views, hit.views?.length ? hit.views.slice(0, MOST_VIEWS) : [hit.crop]);
    say(slots.title, joined(hit.camera, whenOf(hit)));
    const length = lengthOf(hit) && `${lengthOf(hit)} in view`;
    say(slots.facts, joined(whereOf(hit), length, hit.recalled && "From an earlier search"));
    say(slots.note, hit.note);
    if (isWhole(hit)) this.#clip?.show(hit);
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
