/** Does one job at a time. Of those that are asked for meanwhile, only the latest is done. */
export class LatestJob {
  /** @type {?(signal: AbortSignal) => Promise<void>} */
  #next = null;
  /** @type {?Promise<void>} */
  #work = null;
  #current = new AbortController();

  /**
   * @param {(signal: AbortSignal) => Promise<void>} job
   * @returns {Promise<void>} Settles when nothing is left to do.
   */
  run(job) {
    this.#next = job;
    this.#work ??= this.#drain();
    return this.#work;
  }

  abort() {
    this.#next = null;
    this.#current.abort();
  }

  async #drain() {
    for (let job = this.#next; job; job = this.#next) {
      [this.#next, this.#current] = [null, new AbortController()];
      await job(this.#current.signal).catch((error) => reportError(error));
    }
    this.#work = null;
  }
}
