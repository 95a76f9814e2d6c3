/** Drawing and reshaping an area or a line, with a pointer or the keyboard. */

import { find, showList } from "../shared/dom.js";
import { ARROWS, keyStep } from "../viewer/box-editor.js";
import { followDrag, isDrag } from "../viewer/viewport.js";
import { confined, cornersOf, drawOutline, edgeNear, shifted } from "./outline.js";

/** @import { Outline } from "./outline.js" */

const MOST_CORNERS = 50;
/** In screen pixels. */
const NEW_SIDE = 160;
const EDGE_REACH = 8;

export class OutlineEditor {
  /** @type {Outline} */
  outline = [];
  isLine = false;
  onChange = () => {};
  #corners = find("#corners");
  /** The corner that was last held, after which the next one goes. */
  #current = 0;

  /** @param {import("../viewer/viewport.js").Viewport} viewport It edits while that is drawable. */
  constructor(viewport) {
    this.viewport = viewport;
    viewport.element.addEventListener("pointerdown", (press) => {
      if (viewport.draws(press) && !viewport.content.hidden) this.#drag(press);
    });
    // Or the press would take the keyboard from the corner that it has just placed.
    viewport.element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  get isWhole() {
    return this.outline.length >= (this.isLine ? 2 : 3);
  }

  get takesCorner() {
    return !this.isLine && this.outline.length > 0 && this.outline.length < MOST_CORNERS;
  }

  /**
   * @param {Outline} outline
   * @param {number} [held] The corner that gets the keyboard.
   */
  set(outline, held) {
    const { size, isDrawable } = this.viewport;
    this.outline = outline;
    drawOutline(find("#outlines"), outline, [size.width, size.height]);
    const corners = isDrawable ? outline.map((point, id) => ({ id, point })) : [];
    showList(this.#corners, corners, "#corner", (corner, { id, point: [x, y] }) => {
      corner.style.left = `${(100 * x) / size.width}%`;
      corner.style.top = `${(100 * y) / size.height}%`;
      const place = `${Math.round(x)}, ${Math.round(y)}`;
      corner.ariaLabel = `${this.isLine ? "End" : "Corner"} ${id + 1} at ${place}`;
      corner.onfocus = () => (this.#current = id);
      corner.onkeydown = (event) => this.#pressKey(event, id);
    });
    this.#current = Math.min(held ?? this.#current, outline.length - 1);
    if (held !== undefined && outline.length) {
      find(`[data-key="${this.#current}"]`, this.#corners).focus({ preventScroll: true });
    }
    this.onChange();
  }

  /** @param {boolean} isLine A change starts afresh. */
  chooseShape(isLine) {
    const isSame = isLine === this.isLine;
    this.isLine = isLine;
    this.set(isSame ? this.outline : []);
  }

  /** Give it the keyboard, first putting one in the middle of the view if there is none. */
  takeHold() {
    const { centre, scale, size } = this.viewport;
    if (!scale) return;
    const side = NEW_SIDE / scale;
    const fresh = this.#between(
      confined([centre.x - (this.isLine ? 0 : side / 2), centre.y - side / 2], size),
      confined([centre.x + (this.isLine ? 0 : side / 2), centre.y + side / 2], size),
    );
    this.set(this.isWhole ? this.outline : fresh, 0);
  }

  /** Halve the edge after the corner that was last held. */
  addCorner() {
    const at = Math.max(this.#current, 0);
    const [from, to] = [at, at + 1].map((each) => this.outline[each % this.outline.length]);
    const middle = from.map((side, axis) => (side + to[axis]) / 2);
    this.#insert(at, confined(middle, this.viewport.size));
  }

  /**
   * @param {number} after
   * @param {number[]} point
   */
  #insert(after, point) {
    if (this.outline.length >= MOST_CORNERS) return;
    const outline = [...this.outline];
    outline.splice(after + 1, 0, point);
    this.set(outline, after + 1);
  }

  /**
   * @param {number[]} from
   * @param {number[]} to
   */
  #between(from, to) {
    return this.isLine ? [from, to] : cornersOf([...from, to[0] - from[0], to[1] - from[1]]);
  }

  /**
   * @param {number} moved
   * @param {number[]} point
   */
  #moveCorner(moved, point) {
    const place = confined(point, this.viewport.size);
    this.set(
      this.outline.map((each, at) => (at === moved ? place : each)),
      moved,
    );
  }

  /** @param {PointerEvent} press */
  #drag(press) {
    const { element, size } = this.viewport;
    const target = /** @type {Element} */ (press.target);
    const corner = [...this.#corners.children].indexOf(target);
    const pointAt = (/** @type {PointerEvent} */ event) =>
      confined(Object.values(this.viewport.pointAt(event)), size);
    const [start, origin] = [this.outline, pointAt(press)];
    let dragging = false;
    if (corner >= 0) this.set(start, corner);
    followDrag(element, press, (event) => {
      dragging ||= isDrag(press, event);
      if (!dragging) return;
      const point = pointAt(event);
      const shift = point.map((side, axis) => side - origin[axis]);
      if (corner >= 0) this.#moveCorner(corner, point);
      else if (target.matches(".zone")) this.set(shifted(start, shift, size), this.#current);
      else this.set(this.#between(origin, point), this.isLine ? 1 : 2);
    });
    const release = () => !dragging && corner < 0 && this.#click(origin);
    element.addEventListener("lostpointercapture", release, { once: true });
  }

  /** @param {number[]} point */
  #click(point) {
    const { outline } = this;
    if (this.isLine && this.isWhole) {
      const [first, second] = outline.map(([x, y]) => Math.hypot(x - point[0], y - point[1]));
      this.#moveCorner(first < second ? 0 : 1, point);
    } else {
      const edge = this.isWhole ? edgeNear(outline, point, EDGE_REACH / this.viewport.scale) : -1;
      this.#insert(edge >= 0 ? edge : Math.min(this.#current, outline.length - 1), point);
    }
  }

  /**
   * @param {KeyboardEvent} event
   * @param {number} corner
   */
  #pressKey(event, corner) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) {
      const shift = ARROWS[event.key].map((way) => way * keyStep(this.viewport));
      const point = this.outline[corner].map((side, axis) => side + shift[axis]);
      if (event.shiftKey) this.set(shifted(this.outline, shift, this.viewport.size));
      else this.#moveCorner(corner, point);
      this.viewport.reveal([...this.outline[corner], 0, 0]);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      const rest = this.outline.filter((_, at) => at !== corner);
      this.set(rest, (corner || rest.length) - 1);
    } else {
      return;
    }
    event.preventDefault();
  }
}
