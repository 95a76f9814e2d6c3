/** Choosing sightings and tracks, seeing what would leave with them, and starting their export. */

import { isStrong } from "../results/order.js";
import { JUDGEMENTS, strengthOf, whenOf } from "../results/wording.js";
import { attempt, send } from "../shared/api.js";
import { find, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { showContents } from "./contents.js";
import { CHOICE, TrackChoices } from "./track-choices.js";

/** @import { Hit } from "#api" */

/** @typedef {Omit<Hit, "search">} Sighting */

/**
 * Where the sightings come from.
 * @typedef {object} Offer
 * @property {{search?: string, subject?: string}} origin
 * @property {() => Sighting[]} hits In the order in which the page numbers them.
 * @property {() => Promise<unknown>} catchUp Saves the user's verdicts, and fetches colleagues'.
 * @property {(hit: any) => number | undefined} [rankOf]
 */

const MOST = { sighting: 500, track: 20 };

/** @param {Sighting} hit */
function isConfirmed(hit) {
  return hit.verdict === "confirmed";
}

export class ExportDialog {
  #dialog = find("dialog#exhibit-dialog");
  #slots = slotsOf(this.#dialog, {
    save: "button",
    reference: "input",
    redact: "input",
    notes: "input",
    names: "input",
  });
  #tracks = new TrackChoices(this.#slots, () => this.#showSummary());
  /** @type {Sighting[]} */
  #listed = [];
  /** @type {Map<Sighting, Hit["verdict"]>} With the verdict that each had when it was chosen. */
  #chosen = new Map();

  /** @param {Offer} [offer] With none, only tracks can be chosen. */
  constructor(offer = { origin: {}, hits: () => [], catchUp: async () => {} }) {
    this.offer = offer;
    const { confirmed, likely, none, save, options, reference } = this.#slots;
    confirmed.hidden = !offer.origin.search && !offer.origin.subject;
    likely.hidden = !offer.origin.search;
    confirmed.addEventListener("click", () => this.#choose(isConfirmed));
    likely.addEventListener("click", () => this.#choose(isStrong));
    none.addEventListener("click", () => {
      this.#tracks.clear();
      this.#choose(() => false);
    });
    options.addEventListener("change", () => this.#showSummary());
    reference.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // which would close the dialog
      save.click();
    });
    save.addEventListener("click", () => this.#start());
    addEventListener("pageshow", () => (this.#dialog.ariaBusy = "false"));
  }

  /**
   * @param {{id: number | string}[]} cases Those whose tracks are offered.
   * @param {{track?: string, reference?: string}} [start] What is filled in at first.
   */
  async open(cases, { track, reference = "" } = {}) {
    await this.offer.catchUp();
    const { save, likely, error, list } = this.#slots;
    const first = (/** @type {Sighting} */ hit) => Number(isConfirmed(hit));
    this.#listed = this.offer.hits().toSorted((a, b) => first(b) - first(a));
    list.hidden = !this.#listed.length;
    this.#slots.reference.value ||= reference;
    const loading = attempt(() => this.#tracks.load(cases, track), error);
    this.#choose(isConfirmed);
    this.#dialog.showModal();
    if (track) await loading;
    (save.disabled ? likely : save).focus();
  }

  /** Untick whatever has lost the verdict that it was chosen with. */
  refresh() {
    if (!this.#dialog.open) return;
    const changed = [...this.#chosen].flatMap(([hit, was]) =>
      hit.verdict === was || isConfirmed(hit) ? [] : hit,
    );
    for (const hit of changed) this.#chosen.delete(hit);
    const ranks = changed.map((hit) => this.#rankOf(hit)).join(", ");
    if (ranks) say(this.#slots.changed, `Unticked, as the verdict has just changed: ${ranks}.`);
    this.#showList();
  }

  /** @param {Sighting} hit */
  #rankOf(hit) {
    return this.offer.rankOf?.(hit) ?? this.#listed.indexOf(hit) + 1;
  }

  /** @param {(hit: Sighting) => boolean} wanted */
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
        this.#showSummary();
      };
      showImage(slots.crop, hit.crop);
      say(slots.name, `${this.#rankOf(hit)}. ${hit.camera || hit.source}`);
      say(slots.when, whenOf(hit));
      say(slots.verdict, ...(hit.verdict ? JUDGEMENTS[hit.verdict] : strengthOf(hit)));
    });
    this.#showSummary();
  }

  get #options() {
    const { redact, notes, names } = this.#slots;
    return { film: true, redact: redact.checked, notes: notes.checked, names: names.checked };
  }

  #showSummary() {
    const { save, status, contents } = this.#slots;
    const tracks = this.#tracks.chosen;
    showContents(contents, { ...this.offer.origin, ...this.#options }, [
      ...this.#chosen.keys(),
      ...tracks,
    ]);
    say(save, this.#options.redact ? "Find people and review" : "Export with nobody hidden");
    const chosen = [
      { noun: "sighting", number: this.#chosen.size, most: MOST.sighting },
      { noun: "track", number: tracks.length, most: MOST.track },
    ].filter(({ number }) => number);
    const excess = chosen.find(({ number, most }) => number > most);
    const counts = chosen.map(({ number, noun }) => count(number, noun)).join(" and ");
    save.disabled = !counts || Boolean(excess) || this.#dialog.ariaBusy === "true";
    if (excess) say(status, `${counts} chosen. The most is ${count(excess.most, excess.noun)}.`);
    else say(status, counts ? `${counts} chosen` : "Choose something to export.");
  }

  async #start() {
    const wanted = this.#chosen.size;
    let page = "";
    this.#dialog.ariaBusy = "true";
    this.#showSummary();
    await attempt(async () => {
      await this.offer.catchUp();
      if (this.#chosen.size < wanted) return; // the user must see the change first
      ({ page } = await send("POST", "exports/", {
        ...this.offer.origin,
        ...this.#options,
        reference: this.#slots.reference.value,
        hits: [...this.#chosen.keys()].map(({ id }) => id),
        tracks: this.#tracks.chosen.map(({ id }) => id),
      }));
    }, this.#slots.error);
    if (page) {
      this.#dialog.close();
      return location.assign(page);
    }
    this.#dialog.ariaBusy = "false";
    this.#showSummary();
    this.#slots.save.focus();
  }
}
