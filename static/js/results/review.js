/** Confirming and rejecting sightings, their notes, and what colleagues say meanwhile. */

import { get } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { clockTime } from "../shared/format.js";
import { outbox } from "../shared/outbox.js";
import { poll } from "../shared/polling.js";
import { bindKeys } from "../shared/shortcuts.js";
import { BulkReview } from "./bulk-review.js";
import { Saves } from "./saves.js";
import { JUDGEMENTS } from "./wording.js";

/** @import { Hit, JudgedHits } from "#api" */

const POLL_MS = 2000;
const MOST_NAMED = 8;

export class Review {
  #slots = slotsOf(find("#review"), { note: "textarea" });
  /** @type {?Hit} The one whose note is being typed. */
  #writingOn = null;
  #isAllowed = false;
  #changesSeen = 0;
  #failure = "";
  #saves = new Saves();

  /**
   * @param {string} address Under which the API tells of new judgements.
   * @param {import("./cards.js").Cards<Hit>} cards
   * @param {() => void} onChange
   */
  constructor(address, cards, onChange) {
    this.address = address;
    this.cards = cards;
    this.onChange = onChange;
    this.bulk = new BulkReview(cards, this.#saves);
    this.#bindVerdicts();
    this.#bindNote();
    cards.viewer.whenShown(() => {
      this.#saveNote();
      this.#showOpened();
    });
    cards.whenLaidOut(() => this.#showOpened());
    cards.unsavedState = (hit) => {
      if (this.#saves.failureOf(hit)) return ["Not saved", "warning"];
      return this.#saves.isWaiting(hit) ? ["Saving…", "busy"] : null;
    };
    outbox.onChange = (path, answer) => {
      const sent = cards.hits.filter((hit) => this.#saves.pathOf(hit) === path);
      if (sent.length) this.#update(answer ? /** @type {Hit[]} */ ([answer].flat()) : sent);
    };
  }

  /** Until a search is done, it still replaces its sightings. */
  allow() {
    this.#isAllowed = true;
    this.#showOpened();
    this.bulk.allow();
    poll(
      () => this.#judgedPath,
      (judged) => {
        this.#take(judged);
        return POLL_MS;
      },
    );
  }

  /** Save all of the user's changes, and fetch all of the others'. */
  async catchUp() {
    this.#saveNote();
    await outbox.flush();
    this.#take(await get(this.#judgedPath));
  }

  get #judgedPath() {
    // Every address answers as a search does.
    const address = /** @type {"searches/ID/"} */ (this.address);
    return /** @type {const} */ (`${address}judgements/?changes=${this.#changesSeen}`);
  }

  /** @param {Hit} hit One that was opened while the search ran may have been dropped since. */
  #isListed(hit) {
    return this.cards.hits.some(({ id }) => id === hit.id);
  }

  #bindVerdicts() {
    const { confirm, reject, undo } = this.#slots;
    const { cards } = this;
    for (const { button, key, verdict } of [
      { button: confirm, key: "c", verdict: "confirmed" },
      { button: reject, key: "x", verdict: "rejected" },
      { button: undo, key: "u", verdict: "" },
    ]) {
      /** @type {(hit: Hit | null | undefined, list: {step: (step: number) => void}) => void} */
      const judge = (hit, list) => {
        if (!hit || !this.#isAllowed || !this.#isListed(hit)) return;
        this.#saves.put(hit, { verdict });
        if (verdict) list.step(1);
      };
      button.addEventListener("click", ({ detail: byMouse }) => {
        // Left with the focus, the button would take Space from Play and judge the next sighting.
        if (byMouse || !verdict) find("#sighting").focus();
        // The second half of a double click would judge a sighting that nobody has seen.
        if (byMouse < 2) judge(cards.viewer.hit, cards.viewer);
      });
      bindKeys(find("#main"), { [key]: () => judge(cards.focused, cards) });
    }
  }

  #bindNote() {
    const { note } = this.#slots;
    const { cards } = this;
    bindKeys(find("#review"), { n: () => note.focus() });
    bindKeys(find("#main"), {
      n: () => {
        if (!cards.focused) return;
        cards.viewer.open(cards.focused);
        note.focus();
      },
    });
    note.addEventListener("input", () => (this.#writingOn = cards.viewer.hit));
    note.addEventListener("blur", () => this.#saveNote());
    addEventListener("pagehide", () => this.#saveNote());
    note.addEventListener("keydown", (event) => {
      const leaves = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!leaves || event.isComposing) return;
      event.preventDefault();
      find("#sighting").focus();
    });
  }

  #saveNote() {
    const hit = this.#writingOn;
    this.#writingOn = null;
    if (hit) this.#saves.put(hit, { note: this.#slots.note.value });
  }

  /** @param {JudgedHits} judged */
  #take({ changes, hits }) {
    this.#changesSeen = changes;
    if (hits.length) this.#update(hits);
  }

  /** @param {Hit[]} answers They may arrive out of order. */
  #update(answers) {
    const hits = new Map(this.cards.hits.map((hit) => [hit.id, hit]));
    for (const answer of answers) {
      const hit = hits.get(answer.id);
      if (hit && answer.changes >= hit.changes) Object.assign(hit, answer);
    }
    this.cards.refresh(answers.flatMap(({ id }) => hits.get(id) ?? []));
    this.bulk.refresh();
    this.#showFailures();
    this.#showOpened();
    this.onChange();
  }

  #showFailures() {
    const failed = this.cards.hits.filter((hit) => this.#saves.failureOf(hit));
    const ranks = failed.map((hit) => this.cards.rankOf(hit)).join(", ");
    const several =
      failed.length > MOST_NAMED ? `${failed.length} sightings` : `Sightings ${ranks}`;
    const causes = new Set(failed.map((hit) => this.#saves.failureOf(hit)));
    const retried = failed.some((hit) => this.#saves.isWaiting(hit));
    const message = [
      ranks &&
        (failed.length > 1 ? `${several} are not saved.` : `Sighting ${ranks} is not saved.`),
      ...causes,
      retried && "Trying again…",
    ];
    const failure = message.filter(Boolean).join(" ");
    if (failure === this.#failure) return;
    this.#failure = failure;
    for (const notice of ["#review-error", "#unsaved"]) say(find(notice), failure);
  }

  #showOpened() {
    const { confirm, reject, undo, note, opinions } = this.#slots;
    const { viewer } = this.cards;
    const { hit } = viewer;
    if (!hit) return;
    const isListed = this.#isListed(hit);
    find("fieldset#review").disabled = !this.#isAllowed || !isListed;
    find("#dropped").hidden = isListed;
    const own = this.#saves.ownOpinion(hit);
    confirm.ariaPressed = String(own.verdict === "confirmed");
    reject.ariaPressed = String(own.verdict === "rejected");
    undo.hidden = !own.verdict;
    if (!this.#writingOn && note.value !== own.note) note.value = own.note;
    const said = hit.judgements.map((each) => ({ ...each, id: each.author }));
    showList(opinions, said, "#opinion", (row, each) => {
      const slots = slotsOf(row);
      say(slots.author, each.author || "A former member");
      say(slots.said, ...JUDGEMENTS[each.verdict]);
      say(slots.given, clockTime(each.judged ?? each.noted ?? "", 0, hit.time_zone));
      say(slots.words, each.is_yours ? "" : each.note);
    });
    viewer.showVerdict();
  }
}
