/** Visits as cards, each of which leads to the player, a search, a track or a subject. */

import { attempt, framePage } from "../shared/api.js";
import { CardPreview } from "../shared/card-preview.js";
import { find, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { startSearch } from "../shared/search-form.js";
import { addToSubject } from "../subjects/adding.js";
import { startTrack } from "../tracks/starting.js";
import { brieflyWhen, colourNote, description, lengthOf, whenOf, whereOf } from "./wording.js";

/** @import { Visit } from "#api" */

/**
 * @typedef {object} VisitCard
 * @property {Visit} visit
 * @property {number | string} [id] Needed if one visit has several cards.
 * @property {string} [note] A short line under the picture.
 * @property {[string, string]} [badge] The text and tone of a stamp on the picture.
 * @property {string} [when] An ISO time, in place of the visit's arrival.
 * @property {string} [length] In place of how long the visit was.
 * @property {{start: number, end: number}} [stretch] The part that the preview plays.
 * @property {string} [link] In place of the player at its clearest view.
 */

/** @type {Record<string, (visit: Visit) => unknown>} By the slot of the button. */
const ACTIONS = {
  search: ({ id }) =>
    attempt(() => startSearch({ visit: id, case: document.body.dataset.case ?? [] })),
  follow: ({ id }) => startTrack({ visit: id }),
  subject: ({ id }) => addToSubject({ visit: id }),
};
/** @type {Record<string, string>} */
const KEYS = { s: "search", g: "follow", k: "subject" };

export class VisitCards {
  /** @type {WeakMap<Element, VisitCard>} */
  #shown = new WeakMap();

  /** @param {HTMLElement} root It is, or holds, every `ul.grid.visits` of the page. */
  constructor(root) {
    this.root = root;
    new CardPreview(root, (card) => previewOf(this.#shown.get(card)), { onFocus: true });
    root.addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * @param {VisitCard[]} cards
   * @param {HTMLElement} [list]
   */
  show(cards, list = this.root) {
    const items = cards.map((card) => ({ ...card, id: card.id ?? card.visit.id }));
    showList(list, items, "#visit-card", (element, card) => {
      this.#shown.set(element, card);
      fill(element, card);
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const card = /** @type {Element} */ (event.target).closest(".visits .card");
    if (!card || event.ctrlKey || event.metaKey || event.altKey) return;
    const slot = KEYS[event.key.toLowerCase()];
    if (!slot && !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    if (!slot) neighbour(card, event.key)?.querySelector("a")?.focus();
    else if (!event.repeat) find(`[data-slot=${slot}]`, card).click();
  }
}

/**
 * @param {HTMLElement} element
 * @param {VisitCard} card
 */
function fill(element, { visit, note, badge, length, when = visit.arrived ?? undefined, link }) {
  const slots = slotsOf(element, { open: "a", picture: "img", follow: "button" });
  slots.open.href = link ?? framePage(visit);
  element.classList.toggle("wide", visit.box[2] > visit.box[3]);
  showImage(slots.picture, visit.views[0]);
  say(slots.badge, badge?.[0], badge?.[1]);
  say(slots.length, length ?? lengthOf(visit));
  say(slots.camera, visit.camera || visit.source);
  say(slots.brief, brieflyWhen(visit, when));
  say(slots.spoken, joined(whenOf(when), description(visit)));
  say(slots.note, joined(note, colourNote(visit)));
  slots.follow.hidden = slots.follow.disabled = visit.still !== null;
  for (const [slot, action] of Object.entries(ACTIONS)) slots[slot].onclick = () => action(visit);
}

/** @param {VisitCard} [card] */
function previewOf(card) {
  if (!card) return undefined;
  const { visit, note, when = visit.arrived ?? undefined } = card;
  const kind = /** @type {const} */ ("video");
  return {
    views: visit.views,
    title: joined(visit.camera, whenOf(when)),
    facts: joined(description(visit), whereOf(visit), note),
    clip: visit.still === null ? { ...visit, ...card.stretch, kind } : null,
  };
}

/**
 * @param {Element} card
 * @param {string} arrow
 */
function neighbour(card, arrow) {
  if (arrow === "ArrowLeft") return card.previousElementSibling;
  if (arrow === "ArrowRight") return card.nextElementSibling;
  const here = card.getBoundingClientRect();
  const way = arrow === "ArrowDown" ? 1 : -1;
  const others = [...(card.parentElement?.children ?? [])].map((other) => {
    const { top, left } = other.getBoundingClientRect();
    return { other, ahead: way * Math.round(top - here.top), aside: Math.abs(left - here.left) };
  });
  const ahead = others.filter((each) => each.ahead > 0);
  return ahead.sort((a, b) => a.ahead - b.ahead || a.aside - b.aside)[0]?.other;
}
