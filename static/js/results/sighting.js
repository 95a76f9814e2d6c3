/** One sighting, opened: its whole frame under the heat map, its video and its facts. */

import { fetchPicture, framePage } from "../shared/api.js";
import { find, say, showImage, slotsOf, toggle } from "../shared/dom.js";
import { joined, position } from "../shared/format.js";
import { connectZoom, paint, Viewport } from "../viewer/viewport.js";
import { Clip } from "./clip.js";
import { strengthOf, whenOf } from "./wording.js";

/** @typedef {import("../shared/types.js").Hit} Hit */

export class SightingViewer {
  /** @type {Hit[]} */
  #hits = [];
  /** @type {?Hit} */
  #hit = null;
  /** @type {HTMLDialogElement} */
  #dialog = find("#sighting");
  #slots = slotsOf(this.#dialog);
  #frame = new Viewport(this.#slots.frame);
  #clip = new Clip(this.#slots.clip);

  /** @param {(hit: Hit) => void} onClose Gets the sighting that was open last. */
  constructor(onClose) {
    const [dialog, slots] = [this.#dialog, this.#slots];
    const large = () => (dialog.matches(".swapped") ? this.#clip.viewport : this.#frame);
    const showZoom = connectZoom(dialog, large, () => this.#hit?.box ?? null);
    this.#frame.onZoom = this.#clip.viewport.onZoom = showZoom;
    slots.previous.addEventListener("click", () => this.#step(-1));
    slots.next.addEventListener("click", () => this.#step(1));
    slots.close.addEventListener("click", () => dialog.close());
    slots.swap.addEventListener("click", () => dialog.classList.toggle("swapped"));
    slots.heat.addEventListener("click", () => (slots["heat-map"].hidden = !toggle(slots.heat)));
    dialog.addEventListener("close", () => {
      this.#clip.show(null);
      history.replaceState(null, "", location.pathname);
      if (this.#hit) onClose(this.#hit);
    });
  }

  /** @param {Hit[]} hits The ranking, which changes while the search runs. */
  setHits(hits) {
    this.#hits = hits;
    this.#showPlace();
  }

  get #place() {
    return this.#hits.findIndex(({ id }) => id === this.#hit?.id);
  }

  #showPlace() {
    const place = this.#place;
    say(this.#slots.place, `${place + 1 || "–"} of ${this.#hits.length}`);
    this.#slots.previous.disabled = place <= 0;
    this.#slots.next.disabled = place === this.#hits.length - 1;
  }

  /** @param {number} step */
  #step(step) {
    this.open(this.#hits[this.#place + step]);
    // A button that has just been disabled would drop the focus out of the dialog.
    if (document.activeElement?.matches(":disabled")) this.#dialog.focus();
  }

  /** @param {Hit} hit */
  open(hit) {
    this.#hit = hit;
    history.replaceState(null, "", `#sighting-${hit.id}`);
    if (!this.#dialog.open) {
      this.#dialog.showModal();
      this.#dialog.focus();
    }
    if (hit.kind === "stills") this.#dialog.classList.remove("swapped");
    this.#showPlace();
    this.#showFacts(hit);
    this.#showFrame(hit);
    this.#clip.show(hit);
  }

  /** @param {Hit} hit */
  #showFacts(hit) {
    const slots = this.#slots;
    const video = hit.kind === "video";
    const span = [...new Set([position(hit.start, 1), position(hit.end, 1)])].join(" to ");
    say(slots.title, joined(hit.camera || hit.source, whenOf(hit)));
    say(slots.strength, ...strengthOf(hit));
    say(slots.source, hit.source);
    say(slots.best, joined(video ? position(hit.time, 2) : hit.still, `frame ${hit.frame}`));
    say(slots.span, video ? span : "This still");
    showImage(slots.crop, hit.crop);
    slots["open-source"].href = framePage(hit);
  }

  /**
   * The layer on top loads first. Nothing of the sighting before is left to be seen with it.
   * @param {Hit} hit
   */
  async #showFrame(hit) {
    const viewport = this.#frame;
    const [heat, canvas] = [this.#slots["heat-map"], find("canvas", viewport.element)];
    viewport.content.hidden = true;
    viewport.tell("Loading the frame…", { busy: true });
    heat.removeAttribute("src");
    canvas.width = 0;
    const loadHeat = () => {
      heat.src = hit.heat_map;
      return heat.decode();
    };
    const loadFrame = async () => {
      const picture = await fetchPicture(hit.picture);
      if (hit === this.#hit) paint(canvas, picture);
      picture.close();
    };
    const [loadTop, loadOther] = heat.hidden ? [loadFrame, loadHeat] : [loadHeat, loadFrame];
    try {
      await loadTop();
      if (hit !== this.#hit) return;
      viewport.present(hit, hit.box);
      viewport.tell("");
      await loadOther();
    } catch {
      if (hit === this.#hit) viewport.tell("This frame could not be loaded.");
    }
  }
}
