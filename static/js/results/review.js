/** Confirming and rejecting sightings, and their notes. */

import { send } from "../shared/api.js";
import { find, say, slotsOf } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";

/** @typedef {import("../shared/types.js").Hit} Hit */

export class Review {
  /** Settles when all that was asked for is saved. Changes go one at a time, so the last wins. */
  saved = Promise.resolve();
  #slots = slotsOf(find("#review"));
  /** @type {Map<number, string>} Notes not yet saved, by sighting. They outlive a failure. */
  #drafts = new Map();
  /** @type {Map<Hit, string>} Why each was not saved, until it is. */
  #unsaved = new Map();
  /** @type {?Hit} */
  #writingOn = null;

  /**
   * @param {string} search Its id.
   * @param {import("./cards.js").Cards} cards
   * @param {() => void} onChange
   */
  constructor(search, cards, onChange) {
    this.search = search;
    this.cards = cards;
    this.onChange = onChange;
    const { confirm, reject, undo, note } = this.#slots;
    const { viewer } = cards;
    viewer.onShow = () => {
      this.#saveNote();
      this.#showOpened();
    };

    for (const [button, key, verdict] of [
      [confirm, "c", "confirmed"],
      [reject, "x", "rejected"],
      [undo, "u", ""],
    ]) {
      /** @type {(hit: ?Hit | undefined, list: {step: (step: number) => void}) => void} */
      const judge = (hit, list) => {
        if (!hit || find("#review").disabled) return;
        this.#save(hit, { verdict });
        if (verdict) list.step(1);
      };
      button.addEventListener("click", (/** @type {MouseEvent} */ { detail: byMouse }) => {
        // Left with the focus, the button would take Space from Play and judge the next sighting.
        if (byMouse || !verdict) find("#sighting").focus();
        judge(viewer.hit, viewer);
      });
      bindKeys(find("#main"), { [key]: () => judge(cards.focused, cards) });
    }

    bindKeys(find("#review"), { n: () => note.focus() });
    bindKeys(find("#main"), {
      n: () => {
        if (!cards.focused) return;
        viewer.open(cards.focused);
        note.focus();
      },
    });
    note.addEventListener("input", () => {
      this.#writingOn = viewer.hit;
      this.#drafts.set(viewer.hit.id, note.value);
    });
    note.addEventListener("blur", () => this.#saveNote());
    note.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
      const leaves = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!leaves || event.isComposing) return;
      event.preventDefault();
      find("#sighting").focus();
    });
    addEventListener("beforeunload", (event) => {
      if (this.#drafts.size) event.preventDefault();
    });
  }

  /** Until a search is done, it still replaces its sightings. */
  allow() {
    find("#review").disabled = false;
  }

  #saveNote() {
    if (this.#writingOn) this.#save(this.#writingOn, {});
    this.#writingOn = null;
  }

  /**
   * @param {Hit} hit
   * @param {{verdict?: string}} change
   */
  #save(hit, change) {
    const note = this.#drafts.get(hit.id);
    const fields = { ...change, note };
    this.saved = this.saved.then(async () => {
      try {
        Object.assign(hit, await send("PATCH", `searches/${this.search}/hits/${hit.id}/`, fields));
      } catch (error) {
        const cause = /** @type {Error} */ (error).message;
        this.#unsaved.set(hit, cause);
        return this.#showUnsaved();
      }
      if (this.#unsaved.delete(hit)) this.#showUnsaved();
      if (this.#drafts.get(hit.id) === note) this.#drafts.delete(hit.id);
      this.cards.refresh(hit);
      this.#showOpened();
      this.onChange();
    });
  }

  /** A later success with another sighting must not hide that one was lost. */
  #showUnsaved() {
    const lost = [...this.#unsaved.keys()].map(
      (hit) => `Sighting ${this.cards.rankOf(hit)} was not saved.`,
    );
    const message = [...lost, ...new Set(this.#unsaved.values())].join(" ");
    for (const notice of ["#review-error", "#page-error"]) say(find(notice), message);
  }

  #showOpened() {
    const { confirm, reject, undo, note, judge } = this.#slots;
    const { viewer } = this.cards;
    const { hit } = viewer;
    if (!hit) return;
    confirm.ariaPressed = String(hit.verdict === "confirmed");
    reject.ariaPressed = String(hit.verdict === "rejected");
    undo.hidden = !hit.verdict;
    const text = this.#drafts.get(hit.id) ?? hit.note;
    if (note.value !== text) note.value = text;
    say(judge, hit.judged_by && `By ${hit.judged_by}`);
    viewer.showVerdict();
  }
}
