/** Points a video element at any time of a video that the server offers in pieces. */

import { get, request } from "../shared/api.js";
import { TOLERANCE } from "./timeline.js";

/** @import { Timeline } from "#api" */

/** The server is asked to make the pieces that this much playing will need. */
const AHEAD_SECONDS = 2;

export class Pieces {
  #place = 0;
  #areEncoded = false;
  /** @type {Set<string>} The addresses of those that have been asked for. */
  #asked = new Set();
  #isAsking = false;

  /**
   * @param {HTMLVideoElement} element
   * @param {number} videoId
   * @param {Timeline["pieces"]} list
   */
  constructor(element, videoId, list) {
    this.element = element;
    this.videoId = videoId;
    this.list = list;
    this.revision = Number(list[0] && new URL(list[0].url).searchParams.get("revision")) || 0;
  }

  get current() {
    return this.list[this.#place];
  }

  /** @returns {Timeline["pieces"][number] | undefined} */
  get next() {
    return this.list[this.#place + 1];
  }

  /**
   * @param {number} time Seconds from the first frame.
   * @param {() => void} beforeChange Called if the element is to be given another piece.
   */
  seek(time, beforeChange) {
    this.#place = Math.max(
      0,
      this.list.findLastIndex(({ start }) => start <= time + TOLERANCE),
    );
    const { url, start } = this.current;
    if (this.element.getAttribute("src") !== url) {
      beforeChange();
      this.element.src = url;
      this.#asked.add(url);
    }
    this.element.currentTime = Math.max(0, time - start) + TOLERANCE;
  }

  /**
   * Have the server make the coming pieces, one at a time, as a browser has few connections.
   * @param {number} speed
   * @param {AbortSignal} signal
   */
  async prepare(speed, signal) {
    if (this.#isAsking) return;
    const { start, end } = this.current;
    const count = Math.ceil((AHEAD_SECONDS * Math.abs(speed)) / (end - start));
    const coming =
      speed > 0
        ? this.list.slice(this.#place + 1, this.#place + 1 + count)
        : this.list.slice(Math.max(0, this.#place - count), this.#place).reverse();
    const url = coming.find((piece) => !this.#asked.has(piece.url))?.url;
    if (!url) return;
    this.#asked.add(url);
    this.#isAsking = true;
    // A failure is met again, and reported, when the piece is played.
    await request(url, { headers: { Range: "bytes=0-0" }, cache: "no-store", signal })
      .then((response) => response.blob())
      .catch(() => {});
    this.#isAsking = false;
  }

  /**
   * A browser stops at damage that the server decodes through, so ask for a new encoding.
   * @returns {Promise<boolean>} Whether there is anything new to try.
   */
  async encodeAfresh() {
    if (this.#areEncoded) return false;
    const path = /** @type {const} */ (`videos/${this.videoId}/timeline/?encoded=true&count=0`);
    const encoded = await get(path).catch(() => null);
    if (encoded) [this.list, this.#place, this.#areEncoded] = [encoded.pieces, 0, true];
    return this.#areEncoded;
  }
}
