/** The sightings as cards, by rank or by time. Each opens in the viewer. */

import { find, findOptional, say, showList, slotsOf } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { bindKeys } from "../shared/shortcuts.js";
import { showViews } from "../shared/views.js";
import { startTrack } from "../tracks/starting.js";
import { keepArrangement, linkedArrangement, linkedSighting } from "./address.js";
import { loadCrop } from "./crops.js";
import { byStrength, byTime, isStrong } from "./order.js";
import { SightingViewer } from "./sighting.js";
import { JUDGEMENTS, lengthOf, placeOf, strengthOf, viewsOf, whenOf } from "./wording.js";

/** @import { ShownHit } from "./wording.js" */

/** People stand side by side, and vehicles two by two. */
const MOST_VIEWS = { upright: 3, wide: 4 };

/** @template {ShownHit} H */
export class Cards {
  /** @type {SightingViewer<H>} */
  viewer = new SightingViewer((hit) => this.#focus(hit));
  /** @type {H[]} All of them, in the chosen order. */
  hits = [];
  /** @type {(hit: H) => ?[string, string]} Stands in for the verdict while a change waits. */
  unsavedState = () => null;
  /** @type {(hit: H) => void} */
  onWearer = () => {};
  /** @type {H[]} */
  #shown = [];
  /** @type {H[]} */
  #ranking = [];
  /** @type {Map<H, number>} Best first. */
  #ranks = new Map();
  #arrangement = linkedArrangement();
  #toOpen = linkedSighting();

  constructor() {
    find("#by-rank").addEventListener("click", () => this.#arrange({ timed: false }));
    find("#by-time").addEventListener("click", () => this.#arrange({ timed: true }));
    find("#only-strong").addEventListener("click", () =>
      this.#arrange({ strong: !this.#arrangement.strong }),
    );
    bindKeys(find("#main"), {
      arrowleft: () => this.step(-1),
      arrowright: () => this.step(1),
      t: () => this.#arrange({ timed: !this.#arrangement.timed }),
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
    this.#layOut();
    this.#openLinked();
  }

  /** @param {number} place In the server's ranking, from 0. */
  reveal(place) {
    const hit = this.#ranking[place];
    if (hit) this.#focus(hit);
  }

  /** @param {H} hit */
  rankOf(hit) {
    return this.#ranks.get(hit);
  }

  /** The sighting whose card has the keyboard focus. */
  get focused() {
    const key = document.activeElement?.closest(".findings-body .card")?.getAttribute("data-key");
    return this.hits.find(({ id }) => String(id) === key);
  }

  /** @param {number} step */
  step(step) {
    const from = this.focused;
    const next = this.#shown[from ? this.#shown.indexOf(from) + step : 0];
    if (next) this.#focus(next);
  }

  /** @param {H} hit One whose verdict or note has changed. */
  refresh(hit) {
    const card = this.#cardOf(hit);
    if (card) this.#fill(card, hit);
  }

  /** @param {H} hit */
  #cardOf(hit) {
    return findOptional(`.findings-body [data-key="${hit.id}"]`);
  }

  /** @param {H} hit */
  #focus(hit) {
    this.#cardOf(hit)?.querySelector("button")?.focus();
  }

  /** @param {Partial<import("./address.js").Arrangement>} change */
  #arrange(change) {
    keepArrangement(Object.assign(this.#arrangement, change));
    this.#layOut();
    find(".findings-body").scrollTo(0, 0);
  }

  #openLinked() {
    const linked = this.hits.find(({ id }) => id === this.#toOpen);
    if (!linked) return;
    this.#toOpen = 0;
    this.viewer.open(linked);
  }

  #layOut() {
    const { timed, strong } = this.#arrangement;
    this.hits = [...this.#ranks.keys()];
    if (timed) this.hits.sort(byTime);
    this.#shown = strong ? this.hits.filter(isStrong) : this.hits;
    for (const name of ["likely", "possible", "in-time-order"]) {
      const members = this.#shown.filter(
        (hit) => name === (timed ? "in-time-order" : hit.strength),
      );
      showList(find(`#${name}`), members, "#hit", (card, hit) => this.#fill(card, hit));
    }
    find("#possible-title").hidden = !find("#possible").firstElementChild;
    find("#card-tools").hidden = !this.hits.length;
    find("#by-rank").ariaPressed = String(!timed);
    find("#by-time").ariaPressed = String(timed);
    find("#only-strong").ariaPressed = String(strong);
    const hidden = this.hits.length - this.#shown.length;
    say(find("#hidden-count"), hidden ? `${hidden} hidden` : "");
    this.viewer.setHits(this.#shown);
  }

  /**
   * @param {HTMLElement} card
   * @param {H} hit
   */
  #fill(card, hit) {
    const slots = slotsOf(card, { crop: "img" });
    const shape = hit.box[2] < hit.box[3] ? "upright" : "wide";
    const views = viewsOf(hit, MOST_VIEWS[shape]);
    slots.views.dataset.shape = shape;
    showViews(slots.views, views, loadCrop);
    slots.crop.hidden = views.length > 0;
    if (!views.length) loadCrop(slots.crop, hit.crop);
    say(slots.length, lengthOf(hit));
    say(slots.rank, String(this.rankOf(hit)));
    say(slots.verdict, ...(this.unsavedState(hit) ?? JUDGEMENTS[hit.verdict]));
    say(slots.camera, hit.camera || "No camera");
    say(slots.strength, ...strengthOf(hit));
    say(slots.when, whenOf(hit));
    say(slots.where, joined(placeOf(hit), hit.source));
    say(slots.note, hit.note);
    slots.recalled.hidden = !hit.recalled;
    slots.open.dataset.verdict = hit.verdict;
    slots.open.onclick = () => this.viewer.open(hit);
    if (!slots.follow) return;
    slots.follow.hidden = hit.kind !== "video";
    slots.follow.onclick = () => startTrack({ hit: hit.id });
    slots.wearer.hidden = !hit.wearer;
    slots.wearer.onclick = () => this.onWearer(hit);
  }
}
