/** The footage, dates and options of a search, and starting one. */

import { attempt, postForm } from "./api.js";
import { find, fromTemplate } from "./dom.js";
import { leaveFor } from "./leaving.js";
import { MomentField, readTime } from "./moment.js";
import { outbox } from "./outbox.js";
import { SearchScope } from "./search-scope.js";

/** @import { SearchResult } from "#api" */

/**
 * Start a search and go to its results. Asking again meanwhile starts no other.
 * @param {Parameters<typeof postForm>[1]} fields
 * @param {string} [anchor] Where on that page to go.
 */
export function startSearch(fields, anchor = "") {
  return leaveFor(async () => {
    await outbox.flush(); // or it would not know of the last verdicts
    return (await postForm("searches/", fields)).page + anchor;
  });
}

export class SearchForm {
  element = find("form#search-form");
  #from = new MomentField(this.element, "from");
  #to = new MomentField(this.element, "to", { endsRange: true });
  #dayFrom = find("input[name=day_from]");
  #dayTo = find("input[name=day_to]");
  #scope = new SearchScope();
  #anyOrientation = find("input[name=any_orientation]");
  /** @type {Set<{start: MomentField, end: MomentField}>} */
  #exclusions = new Set();

  /** @param {() => Parameters<typeof postForm>[1]} query The fields that say what to find. */
  constructor(query) {
    find("#add-exclusion").addEventListener("click", () => {
      this.#addExclusion().start.date.focus();
      this.#announceChange();
    });
    this.element.addEventListener("input", () => {
      this.clearError();
      this.#dayFrom.required = this.#dayTo.required = !!(this.#dayFrom.value || this.#dayTo.value);
    });
    // The second half of a double click may land on the next page, whose button is in this place.
    find("#search").addEventListener(
      "click",
      (click) => click.detail > 1 && click.preventDefault(),
    );
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      attempt(() => startSearch({ ...query(), ...this.read() }), find("#search-error"));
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

    end.followDateOf(start); // so one entry leaves out one day, or one night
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

  /**
   * Show a range in From and To, until it is withdrawn.
   * @param {number} from
   * @param {number} to
   */
  proposeRange(from, to) {
    this.#from.propose(from);
    this.#to.propose(to);
    this.#announceChange();
  }

  withdrawRange() {
    this.#from.withdraw();
    this.#to.withdraw();
    this.#announceChange();
  }

  /**
   * @param {string | number} from
   * @param {string | number} to
   */
  exclude(from, to) {
    const { start, end } = this.#addExclusion();
    start.write(from);
    end.write(to);
    this.#announceChange();
  }

  read() {
    const [from, to] = [this.#from.read(), this.#to.read()];
    return {
      ...this.#scope.read(),
      ...(from && { from }),
      ...(to && { to }),
      ...(this.#dayFrom.value && {
        day_from: readTime(this.#dayFrom),
        day_to: readTime(this.#dayTo),
      }),
      exclude: [...this.#exclusions].map(({ start, end }) => `${start.read()}/${end.read()}`),
      any_orientation: String(this.#anyOrientation.checked),
    };
  }

  /** @param {SearchResult} search */
  write(search) {
    const { filters, query } = search;
    this.#scope.write(search);
    this.#dayFrom.value = filters.day_from ?? "";
    this.#dayTo.value = filters.day_to?.replace("00:00", "24:00") ?? "";
    this.#from.write(filters.from);
    this.#to.write(filters.to);
    for (const [start, end] of filters.exclude) this.exclude(start, end);
    this.#anyOrientation.checked = query.any_orientation;
    this.#announceChange();
  }
}
