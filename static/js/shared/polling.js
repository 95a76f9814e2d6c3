/** Keeping a page up to date with work that goes on at the server. */

import { ApiError, get } from "./api.js";
import { find, say } from "./dom.js";

const RETRY_MS = 3000;

/** @param {{status: string}} work A video's indexing, a search or a track. */
export function isRunning({ status }) {
  return ["queued", "indexing", "running"].includes(status);
}

/**
 * Fetch an address again and again, riding out a lost connection or a restart of the server.
 * @param {string | (() => string)} path
 * @param {(answer: any) => ?number} show Returns the milliseconds to wait, or null to stop.
 * @param {{signal?: AbortSignal, onRefusal?: (error: ApiError) => void}} [options]
 */
export async function poll(path, show, { signal, onRefusal } = {}) {
  const notice = find("#page-error");
  let failing = false;
  while (!signal?.aborted) {
    const answer = await get(typeof path === "string" ? path : path()).catch((error) => error);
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
   * @param {string} path
   * @param {Parameters<typeof poll>[1]} show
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
