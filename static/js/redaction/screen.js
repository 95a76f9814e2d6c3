/** The frame, the paint over it, and a numbered outline round each person. */

import { find, fromTemplate, toggle } from "../shared/dom.js";
import { connectZoom, paint, Viewport } from "../viewer/viewport.js";

/** @import { Box } from "../viewer/geometry.js" */

/** @typedef {{box: Box, label: string, state: string}} Outline */

const GREY = "#808080";

export class RedactionScreen {
  viewport = new Viewport(find("#viewport"));
  /** The frame whose picture is on show, which lags the player's while one is fetched. */
  frame = -1;

  /**
   * @param {() => void} onFrame
   * @param {() => ?Box} zoomTarget
   */
  constructor(onFrame, zoomTarget) {
    this.onFrame = onFrame;
    this.viewport.onZoom = connectZoom(find("#redaction"), () => this.viewport, zoomTarget);
    find("#see-through").addEventListener("click", () => {
      find("#paint").classList.toggle("faint", toggle(find("#see-through")));
    });
  }

  /** @param {ImageBitmap} picture */
  show(picture) {
    this.viewport.setSize(picture);
    this.viewport.tell("");
    this.showPreview(picture);
  }

  /** @param {ImageBitmap} picture */
  showPreview(picture) {
    paint(find("#viewport canvas"), picture);
    picture.close();
  }

  /** @param {number} frame */
  showsFrame(frame) {
    this.frame = frame;
    find("#redaction").dataset.frame = String(frame);
    this.onFrame();
  }

  /**
   * @param {number[]} size
   * @param {[Box[], boolean][]} strokes
   * @param {Outline[]} outlines
   */
  draw([width, height], strokes, outlines) {
    const canvas = find("canvas#paint");
    [canvas.width, canvas.height] = [width, height];
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.fillStyle = GREY;
    for (const [boxes, isPainted] of strokes) {
      for (const [x, y, across, down] of boxes) {
        const [left, top] = [Math.floor(x), Math.floor(y)];
        const method = isPainted ? "fillRect" : "clearRect";
        context[method](left, top, Math.ceil(x + across) - left, Math.ceil(y + down) - top);
      }
    }
    const elements = outlines.map(({ box, label, state }) => {
      const element = fromTemplate("#outline");
      element.dataset.state = state;
      find("span", element).textContent = label;
      this.viewport.place(element, box);
      return element;
    });
    find("#outlines").replaceChildren(...elements);
  }
}
