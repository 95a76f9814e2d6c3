/** Plays a subject's sightings one after another, from camera to camera. */

import { Clip } from "../results/clip.js";
import { find, say, slotsOf } from "../shared/dom.js";
import { duration } from "../shared/format.js";
import { Viewport } from "../viewer/viewport.js";
import { titleOf } from "./chronology.js";

/** @import { ChronologyEntry } from "#api" */

const LEAD_SECONDS = 1;
const STILL_MS = 2500;

export class Playlist {
  /** @type {ChronologyEntry[]} */
  #entries = [];
  #place = 0;
  #timer = 0;
  #dialog = find("dialog#playlist");
  #slots = slotsOf(this.#dialog, { previous: "button", next: "button", picture: "img" });
  #clip = new Clip(this.#slots.clip, LEAD_SECONDS);
  #still = new Viewport(this.#slots.still);

  /** @param {(entry: ChronologyEntry) => void} onClose Gets the one that was shown last. */
  constructor(onClose) {
    const slots = this.#slots;
    slots.previous.onclick = () => this.#show(this.#place - 1);
    slots.next.onclick = this.#clip.onFinish = () => this.#show(this.#place + 1);
    slots.close.onclick = () => this.#dialog.close();
    slots.hold.onclick = () => clearTimeout(this.#timer);
    this.#dialog.onclose = () => {
      clearTimeout(this.#timer);
      this.#clip.show(null);
      onClose(this.#entries[this.#place]);
    };
  }

  /**
   * @param {ChronologyEntry[]} entries
   * @param {ChronologyEntry} [first]
   */
  play(entries, first = entries[0]) {
    if (!first) return;
    this.#entries = entries;
    this.#dialog.showModal();
    this.#dialog.focus();
    this.#show(entries.indexOf(first));
  }

  /** @param {number} place */
  #show(place) {
    const [entry, slots] = [this.#entries[place], this.#slots];
    if (!entry) return;
    this.#place = place;
    clearTimeout(this.#timer);
    say(slots.place, `${place + 1} of ${this.#entries.length}`);
    say(slots.title, titleOf(entry));
    say(slots.gap, entry.gap ? `${duration(entry.gap)} later` : "");
    this.#clip.show({ ...entry, search: "" });
    slots.still.hidden = slots.hold.hidden = entry.kind === "video";
    if (entry.kind === "video") return;
    this.#still.content.hidden = true;
    slots.picture.onerror = () => this.#still.tell("This picture could not be loaded.");
    slots.picture.onload = () => {
      if (entry !== this.#entries[this.#place] || !this.#dialog.open) return;
      this.#still.tell("");
      this.#still.present(entry, entry.box);
      this.#timer = setTimeout(() => this.#show(place + 1), STILL_MS);
    };
    slots.picture.src = entry.picture;
  }
}
