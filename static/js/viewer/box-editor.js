/** Drawing, moving and resizing the box, with a pointer or the keyboard. */

import { clipped, moved, resized } from "./geometry.js";
import { followDrag, isDrag } from "./viewport.js";

/** @import { Box } from "./geometry.js" */

/** In screen pixels, so that zooming in gives finer steps. */
const KEY_STEP = 6;
const NEW_BOX_SIDE = 120;

/** @type {Record<string, [number, number]>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** @param {import("./viewport.js").Viewport} viewport How many display pixels an arrow moves. */
export function keyStep({ scale }) {
  return Math.max(1, Math.round(KEY_STEP / scale));
}

export class BoxEditor {
  /** @type {?Box} */
  box = null;

  /**
   * @param {import("./viewport.js").Viewport} viewport
   * @param {HTMLElement} element
   * @param {() => void} onChange
   */
  constructor(viewport, element, onChange) {
    this.viewport = viewport;
    this.element = element;
    this.onChange = onChange;
    viewport.element.addEventListener("pointerdown", (press) => {
      if (viewport.draws(press) && !viewport.content.hidden) this.#drag(press);
    });
    element.addEventListener("keydown", (event) => this.#pressKey(event));
  }

  /** @param {?Box} box What lies outside the picture is cut off. */
  set(box) {
    this.box = box && clipped(box, this.viewport.size);
    this.element.hidden = !this.box;
    if (this.box) this.viewport.place(this.element, this.box);
    this.onChange();
  }

  /** Give the box the keyboard, first putting one in the middle of the view if there is none. */
  takeHold() {
    if (!this.box) {
      const { centre, scale } = this.viewport;
      const side = Math.round(NEW_BOX_SIDE / scale);
      this.set([Math.round(centre.x - side / 2), Math.round(centre.y - side / 2), side, side]);
    }
    if (this.box) this.viewport.reveal(this.box);
    this.element.focus({ preventScroll: true });
  }

  /** @param {PointerEvent} press */
  #drag(press) {
    const target = /** @type {HTMLElement} */ (press.target);
    const origin = this.viewport.pointAt(press);
    const held = this.element.contains(target) ? this.box : null;
    const edges = held ? target.dataset.edges : "se";
    const start = held ?? [origin.x, origin.y, 0, 0];
    let dragging = false;
    followDrag(this.viewport.element, press, (event) => {
      dragging ||= isDrag(press, event);
      if (!dragging) return;
      const { x, y } = this.viewport.pointAt(event);
      const [dx, dy, size] = [x - origin.x, y - origin.y, this.viewport.size];
      this.set(edges ? resized(start, edges, dx, dy, size) : moved(start, dx, dy, size));
      this.element.focus({ preventScroll: true });
    });
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    if (!this.box || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) {
      const { size } = this.viewport;
      const step = keyStep(this.viewport);
      const [dx, dy] = ARROWS[event.key].map((direction) => direction * step);
      const [x, y, width, height] = this.box;
      this.set(
        event.shiftKey
          ? [x, y, Math.max(1, width + dx), Math.max(1, height + dy)]
          : moved(this.box, dx, dy, size),
      );
      this.viewport.reveal(this.box);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.set(null);
    } else if (event.key === "Escape") {
      this.element.blur();
    } else {
      return;
    }
    event.preventDefault();
  }
}
