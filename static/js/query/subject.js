/** Whether the box will be searched for as a person, a vehicle or a pattern, and changing that. */

import { find, say, slotsOf } from "../shared/dom.js";

/** @import { Offer } from "../viewer/offers.js" */

export class Subject {
  #slots = slotsOf(find("#subject"));
  /** For a box that is round no visit. */
  #choice = find("#search-as select");
  /** @type {Offer | undefined} */
  #boxed;
  /** The visit that the user has asked to search for as a pattern. */
  #asPattern = 0;

  constructor() {
    this.#slots.change.addEventListener("click", () => {
      this.#asPattern = this.as === "pattern" ? 0 : (this.#boxed?.visit.id ?? 0);
      this.show(this.#boxed);
    });
  }

  /** What the page has promised. With no promise, the server looks at the box for itself. */
  get as() {
    if (!this.#boxed) return this.#choice.value;
    return this.#boxed.visit.id === this.#asPattern ? "pattern" : this.#boxed.visit.kind;
  }

  /** @param {Offer | undefined} boxed Whoever the box is round. */
  show(boxed) {
    this.#boxed = boxed;
    find("#subject").hidden = !boxed;
    find("#search-as").hidden = Boolean(boxed);
    if (!boxed) return;
    say(this.#slots.kind, `Will search for a ${this.as}`);
    say(this.#slots.change, `Make it a ${this.as === "pattern" ? boxed.visit.kind : "pattern"}`);
  }
}
