/** Going through an export's stretches on the review screen, and saving what is changed there. */

import { RedactionReview } from "../redaction/review.js";
import { attempt, get, send } from "../shared/api.js";
import { find, say } from "../shared/dom.js";

/** @import { ExportItemSummary } from "#api" */

/** @typedef {Parameters<RedactionReview["show"]>} Shown */

export class Reviewing {
  #picker = find("select#stretch");
  #screen = new RedactionReview((edits) => this.#changed(edits));
  /** @type {ExportItemSummary[]} */
  #items = [];
  /** @type {?ExportItemSummary} The one on the screen. */
  #current = null;
  /** @type {Set<ExportItemSummary>} */
  #seen = new Set();
  /** @type {Map<ExportItemSummary, Shown[2]>} */
  #unsaved = new Map();
  /** @type {Promise<unknown>} Showing and saving take turns, so no edit reaches another item. */
  #turn = Promise.resolve();

  /** @param {`exports/${string}/`} path */
  constructor(path) {
    this.path = path;
    this.#picker.onchange = () => this.#open(this.#picker.selectedIndex);
    find("#previous-stretch").onclick = () => this.#open(this.#picker.selectedIndex - 1);
    find("#next-stretch").onclick = () => this.#open(this.#picker.selectedIndex + 1);
    addEventListener("beforeunload", (event) => this.#unsaved.size && event.preventDefault());
    addEventListener("online", () => this.save());
  }

  get unseen() {
    return this.#items.length - this.#seen.size;
  }

  /** The server refuses an approval that has not seen every edit. */
  get editCount() {
    return this.#items.reduce((sum, item) => sum + item.edit_count, 0);
  }

  /** @param {ExportItemSummary[]} items */
  start(items) {
    if (this.#items.length) return;
    this.#items = items;
    const options = items.map(({ name, camera, source }, at) => {
      return new Option(`${at + 1} of ${items.length}: ${name}, ${camera || source}`);
    });
    this.#picker.replaceChildren(...options);
    this.#open(0);
  }

  /** @returns {Promise<boolean>} Whether every change is now saved. */
  save() {
    const saveAll = async () => {
      for (const [item, edits] of [...this.#unsaved]) {
        const fields = { edits, edit_count: item.edit_count };
        const saved = await send("PATCH", `${this.path}items/${item.id}/`, fields);
        item.edit_count = saved.edit_count;
        if (this.#unsaved.get(item) === edits) this.#unsaved.delete(item);
      }
    };
    return this.#inTurn(async () => {
      const isSaved = await attempt(saveAll, find("#unsaved"));
      say(find("#saving"), isSaved ? "Changes are saved" : "Not saved", isSaved ? "" : "error");
      return isSaved;
    });
  }

  /**
   * @template T
   * @param {() => Promise<T>} action It must not fail.
   */
  #inTurn(action) {
    const result = this.#turn.then(action);
    this.#turn = result;
    return result;
  }

  /** @param {Shown[2]} edits */
  #changed(edits) {
    if (!this.#current) return;
    this.#unsaved.set(this.#current, structuredClone(edits));
    say(find("#saving"), "Saving…");
    this.save();
  }

  /** @param {number} at */
  #open(at) {
    const item = this.#items[at];
    if (!item) return;
    this.#picker.selectedIndex = at;
    const show = async () => {
      const stored = await get(`${this.path}items/${item.id}/`);
      if (!this.#unsaved.has(item)) item.edit_count = stored.edit_count;
      const edits = /** @type {Shown[2]} */ (this.#unsaved.get(item) ?? stored.edits);
      this.#current = null;
      await this.#screen.show(item.video, /** @type {Shown[1]} */ (stored.plan), edits);
      this.#current = item;
      this.#seen.add(item);
    };
    this.#inTurn(async () => {
      if (this.#picker.selectedIndex !== at) return; // the user has gone on already
      if (await attempt(show)) return;
      this.#picker.selectedIndex = this.#current ? this.#items.indexOf(this.#current) : -1;
    });
  }
}
