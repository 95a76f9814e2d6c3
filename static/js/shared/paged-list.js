/** One page of an API list, kept fresh, with its page number and filter in the address. */

import { find, say, slotsOf } from "./dom.js";
import { Poller } from "./polling.js";

/** @import { Answer } from "./routes.js" */

const PAGE_SIZE = 24;

/**
 * @typedef {"videos/" | "searches/" | "tracks/" | "exports/" | `cases/${string}/log/`
 *   | "zones/" | `zones/${string}/passes/` | `cases/${string}/viewing/stretches/`} ListPath
 */
/**
 * @template {ListPath} Path
 * @typedef {Answer<"GET", Path> extends {results: infer Results} ? Results : never} Items
 */

/** @template {ListPath} Path */
export class PagedList {
  parameters = new URLSearchParams(location.search);
  #poller = new Poller();
  #pager = slotsOf(find("#pager"), { previous: "button", next: "button" });

  /**
   * @param {Path} path
   * @param {(items: Items<Path>, page: Answer<"GET", Path>) => ?number} show Returns the milliseconds
   *   until the next look, or null.
   * @param {Record<string, string | undefined>} [fixed] Parameters that stay, where not empty.
   */
  constructor(path, show, fixed = {}) {
    for (const [name, value] of Object.entries(fixed)) if (value) this.parameters.set(name, value);
    /** @type {ListPath} */
    this.path = path;
    this.show = show;
    this.#pager.previous.addEventListener("click", () => this.#turnTo(this.#page - 1));
    this.#pager.next.addEventListener("click", () => this.#turnTo(this.#page + 1));
  }

  get #page() {
    return Number(this.parameters.get("page") ?? 1);
  }

  /** @param {number} page */
  #turnTo(page) {
    find("#main").scrollTo(0, 0);
    this.change({ page: page > 1 ? String(page) : "" });
  }

  /** @param {Record<string, string>} changes An empty value removes its parameter. */
  change(changes) {
    for (const [name, value] of Object.entries(changes)) {
      if (value) this.parameters.set(name, value);
      else this.parameters.delete(name);
    }
    history.replaceState(
      null,
      "",
      this.parameters.size ? `?${this.parameters}` : location.pathname,
    );
    this.refresh();
  }

  refresh() {
    this.#poller.start(
      `${this.path}?${this.parameters}&page_size=${PAGE_SIZE}`,
      (page) => this.#showPage(page),
      // Deleting the last item of the last page takes the page with it.
      (error) =>
        error.status === 404 && this.parameters.has("page")
          ? this.#turnTo(1)
          : say(find("#page-error"), error.message),
    );
  }

  /** @param {Answer<"GET", ListPath>} page */
  #showPage(page) {
    const { count, next, previous, results } = page;
    const before = (this.#page - 1) * PAGE_SIZE;
    find("#pager").hidden = !next && !previous;
    this.#pager.previous.disabled = !previous;
    this.#pager.next.disabled = !next;
    say(this.#pager.place, `${before + 1}–${before + results.length} of ${count}`);
    return this.show(
      /** @type {Items<Path>} */ (results),
      /** @type {Answer<"GET", Path>} */ (page),
    );
  }
}
