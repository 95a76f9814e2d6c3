/** The sightings as a grid of cards, by rank or by time. Each opens in the viewer. */

import { CardPreview } from "../shared/card-preview.js";
import { find, findOptional, showList } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";
import { linkedSighting } from "./address.js";
import { fillCard, previewOf } from "./card.js";
import { CardTools } from "./card-tools.js";
import { byStrength, byTime, isOneDay, isWanted } from "./order.js";
import { SightingViewer } from "./sighting.js";

/** @import { ShownHit } from "./wording.js" */

/** Up to this many have room to be larger. */
const FEW = 10;
/** Thousands of cards would slow every key, so they are made as the user nears them. */
const AT_ONCE = 200;

/** @template {ShownHit} H */
export class Cards {
  /** @type {SightingViewer<H>} */
  viewer = new SightingViewer((hit) => this.focus(hit));
  grid = find("#grid");
  /** @type {H[]} All of them, in the chosen order. */
  hits = [];
  /** @type {H[]} Those that pass the filters and are not folded away. */
  shown = [];
  /** @type {(hit: H) => ?[string, string]} Stands in for the verdict while a change waits. */
  unsavedState = () => null;
  /** @type {(() => void)[]} */
  #listeners = [];
  /** @type {H[]} */
  #ranking = [];
  /** @type {Map<H, number>} Best first. */
  #ranks = new Map();
  /** @type {Set<H>} */
  #folded = new Set();
  #oneDay = false;
  #mostCards = AT_ONCE;
  #nearEnd = new IntersectionObserver(
    (entries) => entries.at(-1)?.isIntersecting && this.#makeCardsTo(this.#mostCards),
    { root: find(".findings-body"), rootMargin: "600px" },
  );
  #tools = new CardTools(() => this.#layOut());
  #toOpen = linkedSighting();

  constructor() {
    new CardPreview(this.grid, (card) => previewOf(this.hitAt(card)));
    this.onPress("open", (hit) => this.viewer.open(hit));
    bindKeys(find("#main"), {
      arrowleft: () => this.step(-1),
      arrowright: () => this.step(1),
      arrowup: () => this.#stepRow(-1),
      arrowdown: () => this.#stepRow(1),
    });
    addEventListener("hashchange", () => {
      this.#toOpen = linkedSighting();
      this.#openLinked();
    });
  }

  /** @param {H[]} hits */
  show(hits) {
    this.#ranking = hits;
    this.#ranks = new Map(byStrength(hits).map((hit, place) => [hit, place + 1]));
    this.#oneDay = isOneDay(hits);
    this.#layOut();
    this.#openLinked();
  }

  /** @param {() => void} listener Told whenever `shown` may have changed. */
  whenLaidOut(listener) {
    this.#listeners.push(listener);
  }

  /**
   * @param {string} slot That of a button on each card.
   * @param {(hit: H) => unknown} action
   */
  onPress(slot, action) {
    this.grid.addEventListener("click", ({ target }) => {
      const hit = this.hitAt(/** @type {Element} */ (target).closest(`[data-slot=${slot}]`));
      if (hit) action(hit);
    });
  }

  /** @param {number} place In the server's ranking, from 0. */
  reveal(place) {
    const hit = this.#ranking[place];
    if (!hit) return;
    this.#unfold(hit);
    this.focus(hit);
  }

  /** @param {H} hit */
  rankOf(hit) {
    return this.#ranks.get(hit);
  }

  /** @param {Element | null | undefined} element Any part of a card. */
  hitAt(element) {
    const key = element?.closest("#grid .card")?.getAttribute("data-key");
    return key ? this.shown.find(({ id }) => String(id) === key) : undefined;
  }

  /** The sighting whose card has the keyboard focus. */
  get focused() {
    return this.hitAt(document.activeElement);
  }

  /** @param {H} hit */
  focus(hit) {
    this.#makeCardsTo(this.shown.indexOf(hit));
    this.#cardOf(hit)?.querySelector("button")?.focus();
  }

  /** @param {number} step */
  step(step) {
    const from = this.focused;
    const next = this.shown[from ? this.shown.indexOf(from) + step : 0];
    if (next) this.focus(next);
  }

  /** @param {number} step Rows differ in length, so go to the nearest card of the next. */
  #stepRow(step) {
    const from = this.focused;
    if (!from) return this.step(0);
    const placeOf = (/** @type {H} */ hit) => {
      const { offsetTop = 0, offsetLeft = 0, offsetWidth = 0 } = this.#cardOf(hit) ?? {};
      return { hit, top: offsetTop, middle: offsetLeft + offsetWidth / 2 };
    };
    const here = placeOf(from);
    const row = [];
    for (let at = this.shown.indexOf(from); this.shown[at]; at += step) {
      this.#makeCardsTo(at);
      const place = placeOf(this.shown[at]);
      if (row.length && place.top !== row[0].top) break;
      if (place.top !== here.top) row.push(place);
    }
    row.sort((a, b) => Math.abs(a.middle - here.middle) - Math.abs(b.middle - here.middle));
    if (row.length) this.focus(row[0].hit);
  }

  /** @param {H[]} hits Ones whose verdict or note has changed. */
  refresh(hits) {
    if (hits.some((hit) => this.#folded.has(hit) && !hit.weak)) return this.#layOut();
    for (const hit of hits) {
      const card = this.#cardOf(hit);
      if (card) this.#fill(card, hit);
    }
  }

  /** @param {H} hit */
  #cardOf(hit) {
    return findOptional(`[data-key="${hit.id}"]`, this.grid);
  }

  /** @param {number} place Among those shown. */
  #makeCardsTo(place) {
    if (place < this.#mostCards || place >= this.shown.length) return;
    this.#mostCards = place + AT_ONCE;
    this.#layOut();
  }

  /** @param {H} hit */
  #unfold(hit) {
    if (this.#folded.has(hit)) this.#tools.change({ weak: true });
  }

  #openLinked() {
    const linked = this.hits.find(({ id }) => id === this.#toOpen);
    if (!linked) return;
    this.#toOpen = 0;
    this.#unfold(linked);
    this.viewer.open(linked);
  }

  #layOut() {
    const { arrangement } = this.#tools;
    this.hits = [...this.#ranks.keys()];
    if (arrangement.timed) this.hits.sort(byTime);
    const wanted = this.hits.filter((hit) => isWanted(hit, arrangement));
    this.#folded = new Set(arrangement.weak ? [] : wanted.filter((hit) => hit.weak));
    this.shown = wanted.filter((hit) => !this.#folded.has(hit));
    const carded = this.shown.slice(0, this.#mostCards);
    for (const name of ["likely", "possible", "in-time-order"]) {
      const members = carded.filter(
        (hit) => name === (arrangement.timed ? "in-time-order" : hit.strength),
      );
      showList(find(`#${name}`), members, "#hit", (card, hit) => this.#fill(card, hit));
    }
    const last = carded.length && this.#cardOf(carded[carded.length - 1]);
    this.#nearEnd.disconnect();
    if (last) this.#nearEnd.observe(last);
    find("#possible-title").hidden = !find("#possible").firstElementChild;
    this.grid.hidden = !this.shown.length;
    this.grid.classList.toggle("few", this.shown.length <= FEW);
    this.#tools.show(this.hits, wanted);
    this.viewer.setHits(this.shown);
    for (const listener of this.#listeners) listener();
  }

  /**
   * @param {HTMLElement} card
   * @param {H} hit
   */
  #fill(card, hit) {
    const [rank, unsaved] = [this.rankOf(hit) ?? 0, this.unsavedState(hit)];
    fillCard(card, hit, { rank, oneDay: this.#oneDay, unsaved });
  }
}
