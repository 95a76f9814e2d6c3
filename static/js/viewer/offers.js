/** The people and vehicles on a paused frame. Pointing at one offers its box, and a click takes it. */

import { get } from "../shared/api.js";
import { find, say } from "../shared/dom.js";
import { nameOf } from "../shared/visits.js";
import { clipped, overlap, pointedAt } from "./geometry.js";
import { isDrag } from "./viewport.js";

/** @import { Visit } from "#api" */
/** @import { Box } from "./geometry.js" */

/** @typedef {{visit: Visit, box: Box}} Offer With its box on this frame, in whole pixels. */

const MOST_ON_A_FRAME = 200;
const RETRY_MS = 3000;
/** A drawn box that overlaps an offer by this much is round the whole of it. */
const WHOLE = 0.6;

export class Offers {
  /** Told when a frame's offers have arrived. */
  onLoad = () => {};
  /** @type {Offer[]} From left to right. */
  #all = [];
  #outline = find("#offer");
  #next = find("button#next-offer");
  /** @type {?PointerEvent} Where the pointer rests. */
  #pointer = null;
  #latestLoad = 0;

  /** @param {import("./box-editor.js").BoxEditor} editor It is given the box that is taken. */
  constructor(editor) {
    this.editor = editor;
    const { element } = editor.viewport;
    /** @type {?PointerEvent} Until it becomes a drag. */
    let press = null;
    element.addEventListener("pointerdown", (event) => {
      press = editor.viewport.draws(event) ? event : null;
    });
    element.addEventListener("pointermove", (event) => {
      if (press && isDrag(press, event)) press = null;
      this.#point(event.buttons ? press : event);
    });
    element.addEventListener("pointerup", () => {
      if (press) this.#take(this.#under(press));
      press = null;
    });
    element.addEventListener("pointerleave", () => this.#point(null));
    this.#next.addEventListener("click", () => {
      const place = this.taken ? this.#all.indexOf(this.taken) : -1;
      this.#take(this.#all[(place + 1) % this.#all.length]);
    });
  }

  /** The offer whose very box the editor has. */
  get taken() {
    return this.#all.find(({ box }) => box.join() === this.editor.box?.join());
  }

  /** The offer that the editor's box is round, whether it was taken or drawn. */
  get boxed() {
    const fit = (/** @type {Offer} */ { box }) => overlap(box, this.editor.box ?? [0, 0, 0, 0]);
    return this.#all.filter((offer) => fit(offer) >= WHOLE).sort((a, b) => fit(b) - fit(a))[0];
  }

  /** @param {{video: number, frame: number}} place The frame that is on show. */
  async load(place) {
    const thisLoad = ++this.#latestLoad;
    const asked = `video=${place.video}&frame=${place.frame}&page_size=${MOST_ON_A_FRAME}`;
    // The page reports a lost connection, and a box can be drawn meanwhile.
    const page = await get(`visits/?${asked}`).catch(() => null);
    if (thisLoad !== this.#latestLoad) return;
    if (!page) {
      setTimeout(() => thisLoad === this.#latestLoad && this.load(place), RETRY_MS);
      return;
    }
    const offers = page.results.flatMap((visit) => {
      const box = visit.box_on_frame && clipped(visit.box_on_frame, this.editor.viewport.size);
      return box ? { visit, box } : [];
    });
    this.#set(offers.sort((a, b) => a.box[0] - b.box[0]));
    this.onLoad();
  }

  clear() {
    this.#latestLoad += 1;
    this.#set([]);
  }

  /** @param {Offer[]} offers */
  #set(offers) {
    this.#all = offers;
    this.#next.disabled = !offers.length;
    this.#point(this.#pointer);
  }

  /** @param {PointerEvent} event */
  #under(event) {
    const { viewport, element } = this.editor;
    const isOnBox = element.contains(/** @type {Node} */ (event.target));
    if (isOnBox || !viewport.isDrawable) return undefined;
    return pointedAt(this.#all, viewport.pointAt(event));
  }

  /** @param {?PointerEvent} event */
  #point(event) {
    this.#pointer = event;
    const offer = event && this.#under(event);
    this.#outline.hidden = !offer || offer === this.taken;
    if (!offer) return;
    this.editor.viewport.place(this.#outline, offer.box);
    say(find("span", this.#outline), nameOf(offer.visit));
  }

  /** @param {Offer | undefined} offer */
  #take(offer) {
    if (!offer) return;
    this.editor.set(offer.box);
    this.editor.viewport.reveal(offer.box);
    this.#outline.hidden = true;
  }
}
