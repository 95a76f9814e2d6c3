/** Choosing sightings and tracks, and downloading their exhibit. */

import { attempt, get, postForFile } from "../shared/api.js";
import { find, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { count, duration, joined } from "../shared/format.js";
import { isFollowed } from "../shared/status.js";
import * as tracks from "../tracks/wording.js";
import { isStrong } from "./order.js";
import { JUDGEMENTS, strengthOf, whenOf } from "./wording.js";

/** @import { Hit } from "#api" */

const MOST_TRACKS = 100;
const CHOICE = /** @type {const} */ ({ chosen: "input", crop: "img" });

/**
 * List the cases' finished tracks, none of them ticked.
 * @param {{id: number}[]} cases
 * @param {(id: string) => void} onToggle
 */
async function offerTracks(cases, onToggle) {
  const { tracks: section, "track-list": list } = slotsOf(find("dialog#exhibit-dialog"));
  section.hidden = true;
  const pages = cases.map(({ id }) => get(`tracks/?case=${id}&page_size=${MOST_TRACKS}`));
  const found = (await Promise.all(pages)).flatMap(({ results }) => results);
  const finished = found.filter(isFollowed);
  showList(list, finished, "#exhibit-choice", (row, track) => {
    const slots = slotsOf(row, CHOICE);
    slots.chosen.checked = false;
    slots.chosen.onchange = () => onToggle(track.id);
    slots.crop.src = track.crop;
    say(slots.name, joined(track.camera || track.source, duration(track.end - track.start)));
    say(slots.when, tracks.whenOf(track));
    say(slots.verdict, ...tracks.stateOf(track));
  });
  section.hidden = !finished.length;
}

/** @param {Hit} hit */
function isConfirmed(hit) {
  return hit.verdict === "confirmed";
}

export class ExhibitDialog {
  #dialog = find("dialog#exhibit-dialog");
  #slots = slotsOf(this.#dialog, { save: "button" });
  /** @type {Hit[]} */
  #listed = [];
  /** @type {Map<Hit, Hit["verdict"]>} With the verdict that each had when it was chosen. */
  #chosen = new Map();
  /** @type {Set<string>} */
  #chosenTracks = new Set();

  /**
   * @param {string} search Its id.
   * @param {import("./cards.js").Cards<Hit>} cards
   * @param {import("./review.js").Review} review
   */
  constructor(search, cards, review) {
    this.search = search;
    this.cards = cards;
    this.review = review;
    const { confirmed, likely, none, save } = this.#slots;
    confirmed.addEventListener("click", () => this.#choose(isConfirmed));
    likely.addEventListener("click", () => this.#choose(isStrong));
    none.addEventListener("click", () => this.#choose(() => false));
    save.addEventListener("click", () => this.#download());
  }

  /** @param {{id: number}[]} cases Those that the search covered. */
  async open(cases) {
    await this.review.catchUp();
    const { save, likely, error } = this.#slots;
    const first = (/** @type {Hit} */ hit) => Number(isConfirmed(hit));
    this.#listed = this.cards.hits.toSorted((a, b) => first(b) - first(a));
    this.#chosenTracks.clear();
    this.#choose(isConfirmed);
    const toggleTrack = (/** @type {string} */ id) => {
      if (!this.#chosenTracks.delete(id)) this.#chosenTracks.add(id);
      this.#showCount();
    };
    attempt(() => offerTracks(cases, toggleTrack), error);
    this.#dialog.showModal();
    (this.#chosen.size ? save : likely).focus();
  }

  /** Untick whatever has lost the verdict that it was chosen with. */
  refresh() {
    if (!this.#dialog.open) return;
    const changed = [...this.#chosen].flatMap(([hit, was]) =>
      hit.verdict === was || isConfirmed(hit) ? [] : hit,
    );
    for (const hit of changed) this.#chosen.delete(hit);
    const ranks = changed.map((hit) => this.cards.rankOf(hit)).join(", ");
    if (ranks) say(this.#slots.changed, `Unticked, as the verdict has just changed: ${ranks}.`);
    this.#showList();
  }

  /** @param {(hit: Hit) => boolean} wanted */
  #choose(wanted) {
    this.#chosen = new Map(this.#listed.filter(wanted).map((hit) => [hit, hit.verdict]));
    say(this.#slots.changed, "");
    this.#showList();
  }

  #showList() {
    showList(this.#slots.list, this.#listed, "#exhibit-choice", (row, hit) => {
      const slots = slotsOf(row, CHOICE);
      slots.chosen.checked = this.#chosen.has(hit);
      slots.chosen.onchange = () => {
        if (!this.#chosen.delete(hit)) this.#chosen.set(hit, hit.verdict);
        this.#showCount();
      };
      showImage(slots.crop, hit.crop);
      say(slots.name, `${this.cards.rankOf(hit)}. ${hit.camera || hit.source}`);
      say(slots.when, whenOf(hit));
      say(slots.verdict, ...(hit.verdict ? JUDGEMENTS[hit.verdict] : strengthOf(hit)));
    });
    this.#showCount();
  }

  #showCount() {
    if (this.#dialog.ariaBusy === "true") return;
    const chosen = { sighting: this.#chosen.size, track: this.#chosenTracks.size };
    const counts = Object.entries(chosen).flatMap(([noun, number]) =>
      number ? count(number, noun) : [],
    );
    this.#slots.save.disabled = !counts.length;
    const summary = counts.length ? `${counts.join(" and ")} chosen` : "Choose some sightings.";
    say(this.#slots.status, summary);
  }

  async #download() {
    const { save, status, error } = this.#slots;
    const wanted = this.#chosen.size;
    let made = false;
    this.#dialog.ariaBusy = "true";
    save.disabled = true;
    say(status, "Making the exhibit. Allow a second or so for each sighting…");
    await attempt(async () => {
      await this.review.catchUp();
      if (this.#chosen.size < wanted) return; // the user must see the change first
      const hits = this.cards.hits.filter((hit) => this.#chosen.has(hit)).map(({ id }) => id);
      const tracks = [...this.#chosenTracks];
      await postForFile(`searches/${this.search}/exhibit/`, { hits, tracks });
      made = true;
    }, error);
    this.#dialog.ariaBusy = "false";
    this.#showCount();
    if (made) say(status, "The exhibit is in your downloads.");
  }
}
