/** A subject's confirmed sightings as rows, in order of time. */

import { framePage } from "../shared/api.js";
import { find, findAll, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { clockTime, duration, joined, position } from "../shared/format.js";
import { outbox } from "../shared/outbox.js";
import { bindKeys } from "../shared/shortcuts.js";
import { giveVerdict, hitPath, ownOpinion } from "./verdicts.js";

/** @import { ChronologyEntry, SubjectHit } from "#api" */

/** @param {SubjectHit} hit */
export function titleOf(hit) {
  return joined(hit.camera || hit.source, hit.starts ? clockTime(hit.starts) : "Undated");
}

/** @param {SubjectHit} hit */
export function extentOf({ kind, still, duration: seconds, start }) {
  if (kind === "stills") return still;
  return `${seconds ? `In view for ${duration(seconds)}` : "One frame"}, at ${position(start)}`;
}

/** @param {ChronologyEntry} entry */
function gapOf({ gap }) {
  if (gap === null) return "";
  return gap ? `${duration(gap)} later` : "At the same time";
}

export class Chronology {
  /** @type {ChronologyEntry[]} */
  entries = [];

  /**
   * @param {string} subject Its id.
   * @param {object} actions
   * @param {(entry: ChronologyEntry) => void} actions.play
   * @param {(side: "before" | "after", entry: ChronologyEntry) => void} actions.search
   */
  constructor(subject, actions) {
    this.subject = subject;
    this.actions = actions;
    /** @param {string} slot */
    const inRow = (slot) => () => {
      const row = document.activeElement?.closest("#chronology li");
      const control = row && slotsOf(row)[slot];
      if (slot === "note") control?.focus();
      else control?.click();
    };
    bindKeys(find("#main"), {
      arrowup: () => this.#step(-1),
      arrowdown: () => this.#step(1),
      "[": inRow("before"),
      "]": inRow("after"),
      x: inRow("reject"),
      n: inRow("note"),
    });
  }

  /** @param {ChronologyEntry[]} entries */
  show(entries) {
    this.entries = entries;
    showList(find("#chronology"), entries, "#entry", (row, entry) => this.#fill(row, entry));
    find("#no-sightings").hidden = entries.length > 0;
    find("#chronology-tools").hidden = !entries.length;
  }

  /** @param {{id: number}} entry */
  focus({ id }) {
    document.querySelector(`#chronology [data-key="${id}"]`)?.querySelector("button")?.focus();
  }

  /** @param {number} step */
  #step(step) {
    const from = findAll("#chronology li").findIndex((row) => row.matches(":focus-within"));
    const next = this.entries[from < 0 ? 0 : from + step];
    if (next) this.focus(next);
  }

  /**
   * @param {HTMLElement} row
   * @param {ChronologyEntry} entry
   */
  #fill(row, entry) {
    const slots = slotsOf(row, { crop: "img", frame: "a", before: "button", after: "button" });
    const opinions = [entry, ...entry.repeats].flatMap(({ judgements }) => judgements);
    const names = opinions.flatMap((each) => (each.verdict && each.author) || []);
    showImage(slots.crop, entry.crop);
    say(slots.gap, gapOf(entry));
    say(slots.title, titleOf(entry));
    say(slots.length, extentOf(entry));
    say(slots.source, joined(entry.source, `confirmed by ${[...new Set(names)].join(", ")}`));
    const others = opinions.filter((each) => each.note && each !== ownOpinion(entry));
    say(slots.notes, others.map(({ author, note }) => `${author}: ${note}`).join("\n"));
    this.#fillNote(find("textarea", row), entry);

    slots.play.onclick = () => this.actions.play(entry);
    slots.play.ariaLabel = `Play from ${titleOf(entry)}`;
    slots.frame.href = framePage(entry);
    for (const side of /** @type {const} */ (["before", "after"])) {
      slots[side].disabled = !entry.starts;
      slots[side].onclick = () => this.actions.search(side, entry);
    }
    slots.reject.onclick = () => {
      this.#step(entry === this.entries.at(-1) ? -1 : 1);
      const done = `Rejected: ${titleOf(entry)}.`;
      giveVerdict(this.subject, [entry, ...entry.repeats], "rejected", done);
    };
  }

  /**
   * @param {HTMLTextAreaElement} field
   * @param {ChronologyEntry} entry
   */
  #fillNote(field, entry) {
    const path = hitPath(this.subject, entry);
    const note = outbox.waiting(path)?.note ?? ownOpinion(entry)?.note ?? "";
    if (field !== document.activeElement) field.value = String(note);
    field.onchange = () => outbox.put(path, { note: field.value });
    field.onkeydown = (event) => {
      const leaves = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!leaves || event.isComposing) return;
      event.preventDefault();
      this.focus(entry);
    };
  }
}
