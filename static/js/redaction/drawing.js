/** The further boxes that a user draws. Moving one on another frame gives it a key there. */

import { find, say, showList, slotsOf } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { BoxEditor } from "../viewer/box-editor.js";
import { drawnOn, setKey } from "./plan.js";

/** @import { Drawn, Edits, Extent } from "./plan.js" */

export class Drawing {
  /** @type {?Drawn} The one that has the handles. */
  selected = null;
  /** @type {Extent} */
  #stretch = { first_frame: 0, last_frame: 0 };
  /** @type {Drawn[]} */
  #drawn = [];
  /** The editor is being made to follow the frame, which is no change of the user's. */
  #isFollowing = false;
  #isDragging = false;
  #hasDragged = false;

  /**
   * @param {import("./screen.js").RedactionScreen} screen
   * @param {{redraw: () => void, changed: () => void, seek: (frame: number) => Promise<void>}} page
   */
  constructor(screen, page) {
    this.screen = screen;
    this.page = page;
    const { viewport } = screen;
    this.editor = new BoxEditor(viewport, find("#drawn-box"), () => this.#edited());
    viewport.element.addEventListener("pointerdown", (press) => {
      if (!viewport.draws(press) || viewport.content.hidden) return;
      page.seek(screen.frame);
      if (!this.editor.element.contains(/** @type {Node} */ (press.target))) this.selected = null;
      [this.#isDragging, this.#hasDragged] = [true, false];
    });
    viewport.element.addEventListener("lostpointercapture", () => {
      if (!this.#isDragging) return;
      this.#isDragging = false;
      if (this.#hasDragged) page.changed();
      else page.redraw();
    });
    find("#new-drawn").addEventListener("click", () => {
      if (viewport.content.hidden) return;
      page.seek(screen.frame);
      this.select(null);
      this.editor.takeHold();
    });
    this.#connect("#drawn-from", (drawn, frame) => {
      [drawn.first_frame, drawn.last_frame] = [frame, Math.max(frame, drawn.last_frame)];
    });
    this.#connect("#drawn-until", (drawn, frame) => {
      [drawn.first_frame, drawn.last_frame] = [Math.min(frame, drawn.first_frame), frame];
    });
    this.#connect("#drawn-fix", (drawn, frame) => {
      const box = drawnOn({ ...drawn, ...this.#stretch }, frame);
      if (box) drawn.keys = [[frame, ...box.map(Math.round)]];
    });
  }

  /** Whether the latest press drew or moved a box, and so was no click. */
  get hasDragged() {
    return this.#hasDragged;
  }

  /**
   * @param {Extent} stretch
   * @param {Edits} edits Its `drawn` is changed in place.
   */
  start({ first_frame, last_frame }, edits) {
    this.#stretch = { first_frame, last_frame };
    this.#drawn = edits.drawn;
    this.selected = null;
  }

  /** @param {?Drawn} drawn */
  select(drawn) {
    this.selected = drawn;
    this.page.redraw();
  }

  /**
   * @param {string} selector
   * @param {(drawn: Drawn, frame: number) => void} change
   */
  #connect(selector, change) {
    find(selector).addEventListener("click", () => {
      if (!this.selected) return;
      change(this.selected, this.screen.frame);
      this.page.changed();
    });
  }

  #edited() {
    if (this.#isFollowing) return;
    const { box } = this.editor;
    if (box) {
      if (!this.selected) this.#drawn.push((this.selected = { ...this.#stretch, keys: [] }));
      setKey(this.selected, this.screen.frame, box);
    }
    if (this.#isDragging) {
      // A drag passes through boxes of no width, which delete nothing.
      this.#hasDragged = true;
      this.page.redraw();
    } else if (box) this.page.changed();
    else if (this.selected) this.#remove(this.selected);
  }

  /** @param {Drawn} drawn */
  #remove(drawn) {
    this.#drawn.splice(this.#drawn.indexOf(drawn), 1);
    if (drawn === this.selected) this.selected = null;
    this.page.changed();
  }

  show() {
    const { frame } = this.screen;
    this.#isFollowing = true;
    this.editor.set(this.selected && drawnOn(this.selected, frame));
    this.#isFollowing = false;
    find("#drawn-tools").hidden = !this.selected;
    find("button#drawn-fix").disabled = this.selected?.keys.length === 1;
    const rows = this.#drawn.map((drawn, at) => ({ id: at + 1, drawn }));
    showList(find("#drawn-list"), rows, "#drawn-row", (row, { id, drawn }) => {
      const { choose, name, when, remove } = slotsOf(row);
      const { first_frame, last_frame, keys } = drawn;
      const kind = keys.length > 1 ? `moving through ${count(keys.length, "place")}` : "fixed";
      say(name, `Box ${id}, ${kind}`);
      say(when, `Frames ${first_frame} to ${last_frame}`);
      choose.ariaPressed = String(drawn === this.selected);
      choose.onclick = async () => {
        this.select(drawn);
        await this.page.seek(drawnOn(drawn, this.screen.frame) ? this.screen.frame : first_frame);
        this.editor.element.focus({ preventScroll: true });
      };
      remove.ariaLabel = `Remove box ${id}`;
      remove.onclick = () => this.#remove(drawn);
    });
  }
}
