/**
 * Changes that must reach the server. Each is kept in the browser until it has, and is sent again
 * after a failure, from this page or the next. They are numbered, so none can undo a later one.
 */

import { ApiError, send } from "./api.js";

/** @typedef {Record<string, string | number | number[] | number[][]>} Fields */

const RETRY_MS = 2000;
/** Refusals that would be the same however often the change was sent. */
const FINAL = [400, 404];

/**
 * @param {string} key
 * @returns {?Fields}
 */
function stored(key) {
  return JSON.parse(localStorage.getItem(key) ?? "null");
}

/**
 * @param {string} key
 * @param {Fields} fields
 */
function store(key, fields) {
  try {
    localStorage.setItem(key, JSON.stringify(fields));
  } catch {
    // The storage is full. A change is still sent again for as long as the page is open.
  }
}

export class Outbox {
  /** @type {(path: string, answer?: unknown) => void} When a change is sent, saved or refused. */
  onChange = () => {};
  /** @type {Map<string, string>} By path, why the last attempt failed. */
  failures = new Map();
  /** @type {Map<string, Promise<void>>} */
  #sending = new Map();
  /** @type {Map<string, Fields>} */
  #waiting = new Map();
  #client = stored("outbox")?.client ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  #sequence = 0;
  #prefix;

  /** @param {string} name Keeps its changes apart from another outbox's. */
  constructor(name) {
    this.#prefix = `${name} ${document.body.dataset.user} `;
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(this.#prefix))) {
      this.#waiting.set(key.slice(this.#prefix.length), stored(key) ?? {});
    }
    this.#sendAll();
    setInterval(() => this.failures.size && this.#sendAll(), RETRY_MS);
  }

  /**
   * @param {string} path
   * @returns {Fields | undefined} What is still to be saved there.
   */
  waiting(path) {
    return this.#waiting.get(path);
  }

  /**
   * PATCH these fields, together with any that are still waiting for the same path.
   * @param {string} path
   * @param {Fields} fields
   */
  put(path, fields) {
    // The clock keeps the numbers rising where they could not be stored.
    this.#sequence = Math.max(
      Date.now(),
      this.#sequence + 1,
      Number(stored("outbox")?.sequence ?? 0) + 1,
    );
    const number = { client: this.#client, sequence: this.#sequence };
    const change = { ...this.waiting(path), ...stored(this.#prefix + path), ...fields, ...number };
    this.#waiting.set(path, change);
    store("outbox", number);
    store(this.#prefix + path, change);
    this.#send(path);
    this.onChange(path);
  }

  /** For whatever would be wrong without the changes. Throws if some cannot be saved now. */
  async flush() {
    this.#sendAll();
    await Promise.all(this.#sending.values());
    const cause = this.obstacle;
    if (cause) throw new ApiError(409, { detail: `Some verdicts are not saved yet. ${cause}` });
  }

  /** Why a change that is still waiting has not been saved. */
  get obstacle() {
    return [...this.#waiting.keys()].map((path) => this.failures.get(path)).find(Boolean);
  }

  #sendAll() {
    for (const path of this.#waiting.keys()) if (!this.#sending.has(path)) this.#send(path);
  }

  /** @param {string} path */
  #send(path) {
    const sending = this.#deliver(path).finally(() => {
      if (this.#sending.get(path) === sending) this.#sending.delete(path);
    });
    this.#sending.set(path, sending);
  }

  /** @param {string} path */
  async #deliver(path) {
    const change = this.waiting(path);
    if (!change) return;
    const outcome = await send("PATCH", path, change, { keepalive: true }).catch((error) => error);
    const failed = outcome instanceof ApiError;
    const isSettled = !failed || FINAL.includes(outcome.status);
    if (isSettled && stored(this.#prefix + path)?.sequence === change.sequence) {
      localStorage.removeItem(this.#prefix + path);
    }
    if (this.waiting(path) === change) {
      if (isSettled) this.#waiting.delete(path);
      if (failed) this.failures.set(path, outcome.message);
      else this.failures.delete(path);
    }
    this.onChange(path, failed ? undefined : outcome);
  }
}

export const outbox = new Outbox("outbox");
addEventListener("beforeunload", (event) => {
  if (outbox.obstacle) event.preventDefault();
});
