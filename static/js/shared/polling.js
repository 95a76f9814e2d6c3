/** Keeping a page up to date with work that goes on at the server. */

import { ApiError, get } from "./api.js";
import { find, say } from "./dom.js";

/**
 * @template {string} Path
 * @callback Show
 * @param {import("./routes.js").Answer<"GET", Path>} answer
 * @returns {?number} The milliseconds to wait, or null to stop.
 */

const RETRY_MS = 3000;

/**
 * Fetch an address again and again, riding out a lost connection or a restart of the server.
 * @template {string} Path
 * @param {Path | (() => Path)} path
 * @param {Show<Path>} show
 * @param {{signal?: AbortSignal, onRefusal?: (error: ApiError) => void}} [options]
 */
export async function poll(path, show, { signal, onRefusal } = {}) {
  const notice = find("#page-error");
  let failing = false;
  while (!signal?.aborted) {
    const answer = await get(typeof path === "string" ? path : path()).catch(
      (/** @type {Error} */ error) => error,
    );
    if (signal?.aborted) return;
    let wait = /** @type {?number} */ (RETRY_MS);
    if (!(answer instanceof Error)) {
      if (failing) say(notice, "");
      wait = show(answer);
    } else if (answer instanceof ApiError && answer.status >= 400 && answer.status < 500) {
      return onRefusal ? onRefusal(answer) : say(notice, answer.message);
    } else {
      say(notice, `${answer.message} Trying again…`);
    }
    failing = answer instanceof Error;
    if (wait === null) return;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/** One poll at a time: starting another ends the one before. */
export class Poller {
  #current = new AbortController();

  /**
   * @template {string} Path
   * @param {Path} path
   * @param {Show<Path>} show
   * @param {(error: ApiError) => void} [onRefusal]
   */
  start(path, show, onRefusal) {
    this.stop();
    this.#current = new AbortController();
    poll(path, show, { signal: this.#current.signal, onRefusal });
  }

  stop() {
    this.#current.abort();
  }
}
