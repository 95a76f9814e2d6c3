/** One verdict on many sightings: the selected ones or the rest. Each can be undone. */

import { find, say, slotsOf } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { Seen } from "./seen.js";
import { CardSelection } from "./selection.js";

/** @import { Hit } from "#api" */

const DONE = { confirmed: "Confirmed", rejected: "Rejected", "": "Cleared" };

export class BulkReview {
  #element = find("#bulk");
  #slots = slotsOf(this.#element, { rest: "button", all: "button" });
  /** @type {{verdict: keyof DONE, before: Map<number, string>}[]} With each hit's verdict, by id. */
  #history = [];

  /**
   * @param {import("./cards.js").Cards<Hit>} cards
   * @param {import("./saves.js").Saves} saves
   */
  constructor(cards, saves) {
    this.cards = cards;
    this.saves = saves;
    this.seen = new Seen(cards, () => this.refresh());
    this.selection = new CardSelection(cards, this.seen, () => this.refresh());
    const { selection } = this;
    const actions = {
      all: () => selection.add(cards.shown),
      none: () => selection.clear(),
      confirm: () => this.#judgeSelected("confirmed"),
      reject: () => this.#judgeSelected("rejected"),
      withdraw: () => this.#judgeSelected(""),
      rest: () => this.#judge(this.#rest, "rejected"),
      undo: () => this.#undo(),
    };
    for (const [name, action] of Object.entries(actions)) {
      // The second half of a double click would land on whichever button has moved under it.
      this.#slots[name].addEventListener("click", ({ detail }) => detail < 2 && action());
    }
  }

  allow() {
    this.#element.hidden = false;
  }

  /** What has been on screen, less what is selected or anyone has said anything of. */
  get #rest() {
    return this.cards.shown.filter((hit) => {
      if (!this.seen.has(hit) || this.selection.has(hit)) return false;
      const { verdict, note } = this.saves.ownOpinion(hit);
      return !verdict && !note && hit.judgements.every((each) => each.is_yours);
    });
  }

  refresh() {
    const slots = this.#slots;
    const [selected, rest] = [this.selection.hits.length, this.#rest.length];
    const last = this.#history.at(-1);
    say(slots.count, selected ? `${selected} selected` : "");
    slots.selected.hidden = !selected;
    say(slots["rest-count"], `(${rest})`);
    slots.rest.disabled = !rest;
    say(slots.done, last && `${DONE[last.verdict]} ${count(last.before.size, "sighting")}`);
    slots.history.hidden = !last || selected > 0;
  }

  /** @param {keyof DONE} verdict */
  #judgeSelected(verdict) {
    this.#judge(this.selection.hits, verdict);
    this.selection.clear();
  }

  /**
   * @param {Hit[]} hits
   * @param {keyof DONE} verdict
   */
  #judge(hits, verdict) {
    const changed = hits.filter((hit) => this.saves.ownOpinion(hit).verdict !== verdict);
    if (!changed.length) return;
    const before = new Map(changed.map((hit) => [hit.id, this.saves.ownOpinion(hit).verdict]));
    this.#history.push({ verdict, before });
    this.saves.putVerdict(changed, verdict);
  }

  /** A verdict that has been changed by hand since then stays. */
  #undo() {
    const last = this.#history.pop();
    if (!last) return;
    const standing = this.cards.hits.filter(
      (hit) => last.before.has(hit.id) && this.saves.ownOpinion(hit).verdict === last.verdict,
    );
    for (const verdict of new Set(last.before.values())) {
      const had = standing.filter((hit) => last.before.get(hit.id) === verdict);
      this.saves.putVerdict(had, verdict);
    }
    this.refresh();
  }
}
