/** A picture that can be zoomed and panned, with layers that follow it. */

import { find, say } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";
import { clamp } from "./geometry.js";

/** @import { Box } from "./geometry.js" */

const MAX_SCALE = 32;
const ZOOM_STEP = 1.5;
const PAN_STEP = 80;
/** From here on, pixels are drawn as squares and not smoothed. */
const MAGNIFIED_SCALE = 4;
/** In screen pixels. A press that moves less is a click. */
const DRAG_THRESHOLD = 3;

/**
 * @param {PointerEvent} press
 * @param {PointerEvent} event
 */
export function isDrag(press, event) {
  return Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) >= DRAG_THRESHOLD;
}

/**
 * Follow a pointer from its press to its release.
 * @param {HTMLElement} element
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} onMove
 */
export function followDrag(element, press, onMove) {
  const drag = new AbortController();
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", onMove, { signal: drag.signal });
  element.addEventListener("lostpointercapture", () => drag.abort(), { signal: drag.signal });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap | HTMLCanvasElement} picture
 * @param {Box} [part]
 */
export function paint(canvas, picture, part = [0, 0, picture.width, picture.height]) {
  [canvas.width, canvas.height] = [part[2], part[3]];
  canvas.getContext("2d")?.drawImage(picture, -part[0], -part[1]);
}

export class Viewport {
  size = { width: 0, height: 0 };
  /** Screen pixels to a display pixel. */
  scale = 0;
  onZoom = () => {};
  /** The display pixel at the middle of the view. */
  #centre = { x: 0, y: 0 };
  #fitted = true;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.content = find(".viewport-content", element);
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.#layOut())).observe(element);
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("pointerdown", (press) => {
      if (!this.draws(press)) this.#dragView(press);
    });
    element.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.zoomBy(ZOOM_STEP ** clamp(-event.deltaY / 160, -1, 1), this.pointAt(event));
      },
      { passive: false },
    );
  }

  get isDrawable() {
    return this.element.matches(".drawable:not(.pan-tool)");
  }

  /**
   * Whether a press is for the box editor, and not the start of a pan.
   * @param {PointerEvent} press
   */
  draws(press) {
    return this.isDrawable && !press.button && !press.shiftKey;
  }

  /** @param {PointerEvent} press */
  #dragView(press) {
    let last = press;
    followDrag(this.element, press, (event) => {
      this.panBy(last.clientX - event.clientX, last.clientY - event.clientY);
      last = event;
    });
  }

  /** @param {import("./geometry.js").Size} size The view is kept while this stays the same. */
  setSize({ width, height }) {
    this.content.hidden = false;
    if (width === this.size.width && height === this.size.height) return;
    this.size = { width, height };
    this.fit();
  }

  /**
   * Go on to another picture and mark its box. Someone who had zoomed in stays close to the box.
   * @param {import("./geometry.js").Size} size
   * @param {Box} box
   */
  present(size, box) {
    const zoomed = !this.#fitted;
    this.setSize(size);
    this.place(find(".box", this.element), box);
    if (zoomed) this.zoomTo(box);
  }

  /**
   * Write over the picture, or with no text stop doing so.
   * @param {string} text
   * @param {{busy?: boolean}} [options] A wait, and not an error.
   */
  tell(text, { busy = false } = {}) {
    const message = find(".viewport-message", this.element);
    message.classList.toggle("busy", busy);
    say(message, text);
  }

  get #fitScale() {
    const { clientWidth, clientHeight } = this.element;
    return Math.min(clientWidth / this.size.width, clientHeight / this.size.height, MAX_SCALE);
  }

  fit() {
    this.scale = 0;
    this.#layOut();
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} [anchor] The display pixel that stays where it is.
   */
  zoomBy(factor, anchor = this.#centre) {
    const scale = clamp(this.scale * factor, this.#fitScale, MAX_SCALE);
    const kept = this.scale / scale;
    this.#centre = {
      x: anchor.x + (this.#centre.x - anchor.x) * kept,
      y: anchor.y + (this.#centre.y - anchor.y) * kept,
    };
    this.scale = scale;
    this.#layOut();
  }

  /** @param {Box} box */
  zoomTo([x, y, width, height]) {
    this.#centre = { x: x + width / 2, y: y + height / 2 };
    this.scale =
      0.45 * Math.min(this.element.clientWidth / width, this.element.clientHeight / height);
    this.#layOut();
  }

  /**
   * @param {number} dx Screen pixels.
   * @param {number} dy
   */
  panBy(dx, dy) {
    this.#centre = { x: this.#centre.x + dx / this.scale, y: this.#centre.y + dy / this.scale };
    this.#layOut();
  }

  /** @param {Box} box Pan as little as brings it into view. */
  reveal([x, y, width, height]) {
    if (this.#fitted) return;
    const slackX = Math.abs(this.element.clientWidth / this.scale - width) / 2;
    const slackY = Math.abs(this.element.clientHeight / this.scale - height) / 2;
    this.#centre = {
      x: clamp(this.#centre.x, x + width / 2 - slackX, x + width / 2 + slackX),
      y: clamp(this.#centre.y, y + height / 2 - slackY, y + height / 2 + slackY),
    };
    this.#layOut();
  }

  get centre() {
    return this.#centre;
  }

  /** @param {MouseEvent} event */
  pointAt({ clientX, clientY }) {
    const { left, top } = this.content.getBoundingClientRect();
    return { x: (clientX - left) / this.scale, y: (clientY - top) / this.scale };
  }

  /**
   * Lay an element over part of the picture. Percentages make it follow every zoom and pan.
   * @param {HTMLElement} element
   * @param {Box} box
   */
  place(element, [x, y, width, height]) {
    Object.assign(element.style, {
      left: `${(100 * x) / this.size.width}%`,
      top: `${(100 * y) / this.size.height}%`,
      width: `${(100 * width) / this.size.width}%`,
      height: `${(100 * height) / this.size.height}%`,
    });
  }

  #layOut() {
    const { clientWidth, clientHeight } = this.element;
    const { width, height } = this.size;
    if (!width || !clientWidth || !clientHeight) return;
    const scale = (this.scale = clamp(this.scale, this.#fitScale, MAX_SCALE));
    this.#fitted = scale === this.#fitScale;
    /** @type {(centre: number, length: number, view: number) => number} */
    const confine = (centre, length, view) => {
      const half = Math.min(view / scale, length) / 2;
      return clamp(centre, half, length - half);
    };
    this.#centre = {
      x: confine(this.#centre.x, width, clientWidth),
      y: confine(this.#centre.y, height, clientHeight),
    };
    Object.assign(this.content.style, {
      left: `${clientWidth / 2 - this.#centre.x * scale}px`,
      top: `${clientHeight / 2 - this.#centre.y * scale}px`,
      width: `${width * scale}px`,
      height: `${height * scale}px`,
    });
    this.element.classList.toggle("magnified", scale >= MAGNIFIED_SCALE);
    this.onZoom();
  }
}

/**
 * Connect the buttons of parts/zoom.html, and the keys that pan.
 * @param {ParentNode} root
 * @param {() => Viewport} current The viewport that they act on.
 * @param {() => ?Box} box
 * @returns {() => void} Shows the current zoom.
 */
export function connectZoom(root, current, box) {
  const actions = {
    in: () => current().zoomBy(ZOOM_STEP),
    out: () => current().zoomBy(1 / ZOOM_STEP),
    fit: () => current().fit(),
    box: () => {
      const target = box();
      if (target) current().zoomTo(target);
    },
  };
  for (const [name, action] of Object.entries(actions)) {
    find(`[data-zoom="${name}"]`, root).addEventListener("click", action);
  }
  bindKeys(find(".zoom", root), {
    w: () => current().panBy(0, -PAN_STEP),
    a: () => current().panBy(-PAN_STEP, 0),
    s: () => current().panBy(0, PAN_STEP),
    d: () => current().panBy(PAN_STEP, 0),
  });
  return () => {
    const { size, scale } = current();
    find('[data-zoom="level"]', root).textContent = size.width ? `${Math.round(scale * 100)}%` : "";
  };
}
