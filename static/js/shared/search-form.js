/** The dates and options of a search, and starting one. */

import { attempt, postForm } from "./api.js";
import { find, fromTemplate } from "./dom.js";
import { MomentField } from "./moment.js";

/**
 * Start a search and go to its results.
 * @param {Parameters<typeof postForm>[1]} fields
 */
export async function startSearch(fields) {
  location.assign((await postForm("searches/", fields)).page);
}

export class SearchForm {
  /** @type {HTMLFormElement} */
  element = find("#search-form");
  #from = new MomentField(this.element, "from");
  #to = new MomentField(this.element, "to", { endsRange: true });
  #anyOrientation = find("[name=any_orientation]");
  /** @type {Set<{start: MomentField, end: MomentField}>} */
  #exclusions = new Set();
  #sending = false;

  /** @param {() => Parameters<typeof postForm>[1]} query The fields that say what to find. */
  constructor(query) {
    find("#add-exclusion").addEventListener("click", () => {
      this.#addExclusion().start.date.focus();
      this.#announceChange();
    });
    this.element.addEventListener("input", () => this.clearError());
    this.element.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (this.#sending) return;
      this.#sending = true;
      await attempt(() => startSearch({ ...query(), ...this.read() }), find("#search-error"));
      this.#sending = false;
    });
  }

  clearError() {
    find("#search-error").hidden = true;
  }

  #announceChange() {
    this.element.dispatchEvent(new Event("input"));
  }

  #addExclusion() {
    const row = fromTemplate("#exclusion");
    const start = new MomentField(row, "start");
    const end = new MomentField(row, "end", { endsRange: true });
    const range = { start, end };
    start.require();
    end.require();

    // The end follows the start until it is given a date of its own: one entry leaves out one day.
    let follows = true;
    start.date.addEventListener("focus", () => (follows = end.date.value === start.date.value));
    start.date.addEventListener("input", () => {
      if (follows) end.setDate(start.date.value);
    });
    find("button", row).addEventListener("click", () => {
      row.remove();
      this.#exclusions.delete(range);
      find("#add-exclusion").focus();
      this.#announceChange();
    });
    find("#exclusions").append(row);
    this.#exclusions.add(range);
    return range;
  }

  read() {
    const [from, to] = [this.#from.read(), this.#to.read()];
    return {
      ...(from && { from }),
      ...(to && { to }),
      exclude: [...this.#exclusions].map(({ start, end }) => `${start.read()}/${end.read()}`),
      any_orientation: String(this.#anyOrientation.checked),
    };
  }

  /** @param {import("./types.js").Search} search */
  write({ filters, query }) {
    this.#from.write(filters.from);
    this.#to.write(filters.to);
    for (const [start, end] of filters.exclude) {
      const range = this.#addExclusion();
      range.start.write(start);
      range.end.write(end);
    }
    this.#anyOrientation.checked = query.any_orientation;
  }
}
