/** The picture, its box and the search form, whichever source the picture comes from. */

import { attempt, get } from "../shared/api.js";
import { find, say, toggle } from "../shared/dom.js";
import { SearchForm } from "../shared/search-form.js";
import { addToSubject } from "../subjects/adding.js";
import { BoxEditor } from "../viewer/box-editor.js";
import { Offers } from "../viewer/offers.js";
import { connectZoom, paint, Viewport } from "../viewer/viewport.js";
import { Subject } from "./subject.js";

/** @import { SearchResult } from "#api" */

/** @typedef {Record<string, string | number | Blob>} Source Names a picture to the API. */

export class Workbench {
  viewport = new Viewport(find("#viewport"));
  editor = new BoxEditor(this.viewport, find("#box"), () => this.#update());
  form = new SearchForm(() => ({ ...this.query, as: this.#subject.as }));
  #offers = new Offers(this.editor);
  #subject = new Subject();
  #canvas = find("#viewport canvas");
  /**
   * Null unless the canvas shows exactly the pixels that the server would search.
   * @type {?Source}
   */
  #source = null;
  #obstacle = "";
  #hasVisits = false;
  onChange = () => {};

  /** @param {{needsBox: boolean}} options Without a box, the whole picture is the query. */
  constructor({ needsBox }) {
    this.needsBox = needsBox;
    this.#offers.onLoad = () => this.#showSubject();
    this.viewport.onZoom = connectZoom(
      document,
      () => this.viewport,
      () => this.editor.box,
    );
    find("#box-to-subject").addEventListener("click", () => {
      const { any_orientation: turned } = this.form.read();
      addToSubject({ ...this.query, as: this.#subject.as, any_orientation: turned });
    });
    find("#place-box").addEventListener("click", () => this.editor.takeHold());
    find("#pan-tool").addEventListener("click", () => {
      this.viewport.element.classList.toggle("pan-tool", toggle(find("#pan-tool")));
    });
  }

  /** The fields that name the picture and the box to the API. */
  get query() {
    const { width, height } = this.viewport.size;
    return { ...this.#source, box: (this.editor.box ?? [0, 0, width, height]).join() };
  }

  /**
   * Show a picture as the server decoded it, and allow a search from it.
   * @param {ImageBitmap} picture
   * @param {Source} source
   */
  show(picture, source) {
    this.viewport.setSize(picture);
    this.viewport.tell("");
    this.showPreview(picture);
    this.#source = source;
    this.editor.set(this.editor.box);
    this.#loadOffers();
  }

  /** @param {boolean} hasVisits Whether the source's people and vehicles are known. */
  offerVisits(hasVisits) {
    if (hasVisits === this.#hasVisits) return;
    this.#hasVisits = hasVisits;
    find("#offer-prompt").hidden = !hasVisits;
    this.#offers.clear();
    this.#loadOffers();
  }

  #loadOffers() {
    const { video, frame } = this.#source ?? {};
    if (this.#hasVisits && video) this.#offers.load({ video: Number(video), frame: Number(frame) });
  }

  /** @param {ImageBitmap} picture Stretched over the frame, and then released. */
  showPreview(picture) {
    paint(this.#canvas, picture);
    picture.close();
  }

  /** @param {string} reason Why there can be no search until the next `show`. */
  withhold(reason) {
    this.#source = null;
    this.#obstacle = reason;
    this.#offers.clear();
    this.#update();
  }

  /**
   * Take up the dates and options of the search that the address names, if it names one.
   * @returns {Promise<?SearchResult>}
   */
  async resumeSearch() {
    const id = new URLSearchParams(location.search).get("search");
    let search = /** @type {?SearchResult} */ (null);
    if (id) await attempt(async () => (search = await get(`searches/${encodeURIComponent(id)}/`)));
    if (search) this.form.write(search);
    return search;
  }

  #showSubject() {
    this.#subject.show(this.#offers.boxed);
    this.editor.element.classList.toggle("taken", Boolean(this.#offers.taken));
  }

  #update() {
    const { box } = this.editor;
    this.#showSubject();
    const preview = find("canvas#box-preview");
    if (box && this.#source) paint(preview, this.#canvas, box);
    preview.hidden = !box;
    find("#box-prompt").hidden = Boolean(box);
    say(find("#box-place"), box && `${box[2]} × ${box[3]} pixels at ${box[0]}, ${box[1]}`);

    const boxless = this.needsBox
      ? "Draw a box to search."
      : "With no box, the whole picture is sought.";
    say(find("#search-hint"), !this.#source ? this.#obstacle : box ? "" : boxless);
    for (const button of document.querySelectorAll("#search, [data-needs-box]")) {
      button.toggleAttribute("disabled", !this.#source || (this.needsBox && !box));
    }
    this.form.clearError();
    this.onChange();
  }
}
