/** Confirming and rejecting sightings, their notes, and what colleagues say meanwhile. */

import { get } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { clockTime } from "../shared/format.js";
import { outbox } from "../shared/outbox.js";
import { poll } from "../shared/polling.js";
import { bindKeys } from "../shared/shortcuts.js";
import { JUDGEMENTS } from "./wording.js";

/** @import { Hit, JudgedHits } from "#api" */

const POLL_MS = 2000;

export class Review {
  #slots = slotsOf(find("#review"), { note: "textarea" });
  /** @type {?Hit} The one whose note is being typed. */
  #writingOn = null;
  #changesSeen = 0;
  #failure = "";

  /**
   * @param {string} search Its id.
   * @param {import("./cards.js").Cards<Hit>} cards
   * @param {() => void} onChange
   */
  constructor(search, cards, onChange) {
    this.search = search;
    this.cards = cards;
    this.onChange = onChange;
    this.#bindVerdicts();
    this.#bindNote();
    cards.viewer.onShow = () => {
      this.#saveNote();
      this.#showOpened();
    };
    cards.unsavedState = (hit) => {
      const path = this.#pathOf(hit);
      if (outbox.failures.has(path)) return ["Not saved", "warning"];
      return outbox.waiting(path) ? ["Saving…", "busy"] : null;
    };
    outbox.onChange = (path, answer) => {
      const hit = cards.hits.find((each) => this.#pathOf(each) === path);
      if (hit) this.#update([/** @type {Hit | undefined} */ (answer) ?? hit]);
    };
  }

  /** Until a search is done, it still replaces its sightings. */
  allow() {
    find("fieldset#review").disabled = false;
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
    return /** @type {const} */ (
      `searches/${this.search}/judgements/?changes=${this.#changesSeen}`
    );
  }

  /** @param {Hit} hit */
  #pathOf(hit) {
    return `searches/${this.search}/hits/${hit.id}/`;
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
        if (!hit || find("fieldset#review").disabled) return;
        outbox.put(this.#pathOf(hit), { verdict });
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
    if (hit) outbox.put(this.#pathOf(hit), { note: this.#slots.note.value });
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
      if (!hit) continue;
      if (answer.changes >= hit.changes) Object.assign(hit, answer);
      this.cards.refresh(hit);
    }
    this.#showFailures();
    this.#showOpened();
    this.onChange();
  }

  #showFailures() {
    const failed = this.cards.hits.filter((hit) => outbox.failures.has(this.#pathOf(hit)));
    const ranks = failed.map((hit) => this.cards.rankOf(hit)).join(", ");
    const causes = new Set(failed.map((hit) => outbox.failures.get(this.#pathOf(hit))));
    const retried = failed.some((hit) => outbox.waiting(this.#pathOf(hit)));
    const message = [
      ranks &&
        (failed.length > 1
          ? `Sightings ${ranks} are not saved.`
          : `Sighting ${ranks} is not saved.`),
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
    const saved = hit.judgements.find((each) => each.is_yours);
    const own = { verdict: "", note: "", ...saved, ...outbox.waiting(this.#pathOf(hit)) };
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
