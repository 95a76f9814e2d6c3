/** Choosing several cards, by their tick boxes, by clicks with Ctrl or Shift, or with Space. */

import { find, findAll } from "../shared/dom.js";

/** @import { Hit } from "#api" */

export class CardSelection {
  /** @type {Set<number>} */
  #ids = new Set();
  /** @type {Hit | undefined} Where a range starts. */
  #last;

  /**
   * @param {import("./cards.js").Cards<Hit>} cards
   * @param {import("./seen.js").Seen} seen
   * @param {() => void} onChange
   */
  constructor(cards, seen, onChange) {
    this.cards = cards;
    this.seen = seen;
    this.onChange = onChange;
    // In the capturing phase, so that the card does not open too.
    cards.grid.addEventListener("click", (click) => this.#take(click), { capture: true });
    cards.grid.addEventListener("keydown", (event) => {
      if (!isSpaceOnCard(event) || !cards.focused) return;
      event.preventDefault();
      if (event.repeat) return;
      this.#toggle(cards.focused);
      cards.step(1);
    });
    cards.grid.addEventListener("keyup", (event) => isSpaceOnCard(event) && event.preventDefault());
    cards.whenLaidOut(() => this.#set(this.hits)); // one that is hidden is let go
  }

  get hits() {
    return this.cards.shown.filter((hit) => this.has(hit));
  }

  /** @param {Hit} hit */
  has(hit) {
    return this.#ids.has(hit.id);
  }

  clear() {
    this.#last = undefined;
    this.#set([]);
  }

  /** @param {Hit[]} hits Those that have not been on screen are left out. */
  add(hits) {
    this.#set([...this.hits, ...hits.filter((hit) => this.seen.has(hit))]);
  }

  /** @param {MouseEvent} click */
  #take(click) {
    const target = /** @type {Element} */ (click.target);
    const hit = this.cards.hitAt(target);
    const isChoice = target.matches("input") || click.shiftKey || click.ctrlKey || click.metaKey;
    if (!hit || !isChoice) return;
    click.stopPropagation();
    const { shown } = this.cards;
    const [from, to] = [shown.findIndex(({ id }) => id === this.#last?.id), shown.indexOf(hit)];
    if (click.shiftKey && from >= 0) {
      this.#ids.add(hit.id);
      this.add(shown.slice(Math.min(from, to), Math.max(from, to) + 1));
    } else {
      this.#toggle(hit);
    }
    this.cards.focus(hit);
  }

  /** @param {Hit} hit */
  #toggle(hit) {
    this.#last = hit;
    if (!this.#ids.delete(hit.id)) this.#ids.add(hit.id);
    this.#set(this.hits);
  }

  /** @param {Hit[]} hits */
  #set(hits) {
    this.#ids = new Set(hits.map(({ id }) => id));
    for (const card of findAll("#grid .card")) {
      find("input", card).checked = this.#ids.has(Number(card.dataset.key));
    }
    this.onChange();
  }
}

/** @param {KeyboardEvent} event */
function isSpaceOnCard({ key, target }) {
  return key === " " && /** @type {Element} */ (target).matches(".card-link");
}
