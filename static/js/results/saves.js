/** The user's verdicts and notes on their way to the server, one at a time or many together. */

import { outbox } from "../shared/outbox.js";

/** @import { Hit } from "#api" */

/** As many as the API takes in one call. */
const BATCH = 200;

/** @param {Hit} hit */
const ownPath = (hit) => `searches/${hit.search}/hits/${hit.id}/`;

/**
 * The server ignores a change that arrives after a later one to the same hit. So a hit waits in
 * just one request, which says all that is unsaved.
 */
export class Saves {
  /** @type {Map<number, string>} By id, the path of the batch that has a hit's latest change. */
  #batches = new Map();
  #batchesMade = 0;

  /** @param {Hit} hit */
  pathOf(hit) {
    return this.#batches.get(hit.id) ?? ownPath(hit);
  }

  /** @param {Hit} hit */
  isWaiting(hit) {
    return Boolean(outbox.waiting(this.pathOf(hit)));
  }

  /** @param {Hit} hit Why its last change was not saved, if it was not. */
  failureOf(hit) {
    return outbox.failures.get(this.pathOf(hit));
  }

  /**
   * @param {Hit} hit
   * @returns {{verdict: string, note: string}} What the user says of it, saved or not.
   */
  ownOpinion(hit) {
    const saved = hit.judgements.find((each) => each.is_yours);
    return { verdict: "", note: "", ...saved, ...outbox.waiting(this.pathOf(hit)) };
  }

  /**
   * @param {Hit} hit
   * @param {{verdict?: string, note?: string}} change
   */
  put(hit, change) {
    const verdict = outbox.waiting(this.pathOf(hit))?.verdict;
    this.#batches.delete(hit.id);
    outbox.put(ownPath(hit), { ...(verdict !== undefined && { verdict }), ...change });
  }

  /**
   * @param {Hit[]} hits They may be of several searches.
   * @param {string} verdict
   */
  putVerdict(hits, verdict) {
    /** @type {Map<string, number[]>} */
    const idsBySearch = new Map();
    for (const hit of hits) {
      if (outbox.waiting(ownPath(hit))) this.put(hit, { verdict });
      else idsBySearch.set(hit.search, [...(idsBySearch.get(hit.search) ?? []), hit.id]);
    }
    for (const [search, all] of idsBySearch) {
      for (let first = 0; first < all.length; first += BATCH) {
        // The outbox keeps one change for each path.
        const path = `searches/${search}/hits/?batch=${Date.now()}-${++this.#batchesMade}`;
        const ids = all.slice(first, first + BATCH);
        for (const id of ids) this.#batches.set(id, path);
        outbox.put(path, { hits: ids, verdict });
      }
    }
  }
}
