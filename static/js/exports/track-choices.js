/** The tracks that can be ticked for an export. */

import { get } from "../shared/api.js";
import { say, showImage, showList, slotsOf } from "../shared/dom.js";
import { duration, joined } from "../shared/format.js";
import { isFollowed } from "../shared/status.js";
import { stateOf, whenOf } from "../tracks/wording.js";

/** @import { TrackSummary } from "#api" */

const AT_ONCE = 1000;
export const CHOICE = /** @type {const} */ ({ chosen: "input", crop: "img" });

/** @param {{id: number | string}} owner A case. */
async function tracksIn({ id }) {
  /** @type {TrackSummary[]} */
  const tracks = [];
  for (let page = 1; ; page++) {
    const { results, next } = await get(`tracks/?case=${id}&page=${page}&page_size=${AT_ONCE}`);
    tracks.push(...results);
    if (!next) return tracks;
  }
}

export class TrackChoices {
  /** @type {(TrackSummary & import("../shared/status.js").Followed)[]} */
  #listed = [];
  /** @type {Set<string>} */
  #ticked = new Set();

  /**
   * @param {Record<string, HTMLElement>} slots The dialog's.
   * @param {() => void} onChange
   */
  constructor(slots, onChange) {
    this.slots = slots;
    this.onChange = onChange;
  }

  get chosen() {
    return this.#listed.filter(({ id }) => this.#ticked.has(id));
  }

  /**
   * List every finished track of the cases.
   * @param {{id: number | string}[]} cases
   * @param {string} [first] One that is ticked, and listed first.
   */
  async load(cases, first) {
    this.#listed = [];
    this.#ticked = new Set(first ? [first] : []);
    this.#show();
    const found = (await Promise.all(cases.map(tracksIn))).flat().filter(isFollowed);
    this.#listed = found.toSorted((a, b) => Number(b.id === first) - Number(a.id === first));
    this.#show();
    this.onChange();
  }

  clear() {
    this.#ticked.clear();
    this.#show();
  }

  #show() {
    this.slots.tracks.hidden = !this.#listed.length;
    showList(this.slots["track-list"], this.#listed, "#exhibit-choice", (row, track) => {
      const slots = slotsOf(row, CHOICE);
      slots.chosen.checked = this.#ticked.has(track.id);
      slots.chosen.onchange = () => {
        if (!this.#ticked.delete(track.id)) this.#ticked.add(track.id);
        this.onChange();
      };
      showImage(slots.crop, track.crop);
      say(slots.name, joined(track.camera || track.source, duration(track.end - track.start)));
      say(slots.when, whenOf(track));
      say(slots.verdict, ...stateOf(track));
    });
  }
}
