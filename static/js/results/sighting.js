/** One sighting, opened: its whole frame under the heat map, its video and its facts. */

import { fetchPicture, request } from "../shared/api.js";
import { find, say, showImage, slotsOf, toggle } from "../shared/dom.js";
import { clockTime, joined, position, span } from "../shared/format.js";
import { showViews } from "../shared/views.js";
import { connectZoom, paint, Viewport } from "../viewer/viewport.js";
import { keepSighting } from "./address.js";
import { Clip } from "./clip.js";
import { Comparison } from "./comparison.js";
import { isWhole, JUDGEMENTS, lengthOf, strengthOf, viewsOf, whenOf } from "./wording.js";

/** @import { ShownHit } from "./wording.js" */

const UNLOADED = "This frame could not be loaded.";
const MOST_VIEWS = 5;

/** @template {ShownHit} H */
export class SightingViewer {
  /** @type {?H} The one that is open, or was last. */
  hit = null;
  /** @type {(hit: H) => void} Told once its picture is on screen. */
  onFrame = () => {};
  /** @type {((hit: H) => void)[]} */
  #listeners = [];
  /** @type {H[]} */
  #hits = [];
  #latestLoad = 0;
  #dialog = find("dialog#sighting");
  #slots = slotsOf(this.#dialog, {
    previous: "button",
    next: "button",
    crop: "img",
    "heat-map": "img",
  });
  #frame = new Viewport(this.#slots.frame);
  // A shared link gives neither the query nor any video.
  #comparison = this.#slots.pair ? new Comparison() : null;
  clip = this.#slots.clip ? new Clip(this.#slots.clip) : null;

  /** @param {(hit: H) => void} onClose Gets the sighting that was open last. */
  constructor(onClose) {
    const [dialog, slots] = [this.#dialog, this.#slots];
    const large = () => (dialog.matches(".swapped") && this.clip?.viewport) || this.#frame;
    const showZoom = connectZoom(dialog, large, () => this.hit?.box ?? null);
    this.#frame.onZoom = showZoom;
    if (this.clip) this.clip.viewport.onZoom = showZoom;
    slots.previous.addEventListener("click", () => this.step(-1));
    slots.next.addEventListener("click", () => this.step(1));
    slots.close.addEventListener("click", () => dialog.close());
    slots.swap?.addEventListener("click", () => dialog.classList.toggle("swapped"));
    for (const button of [slots.whole, slots.heat, slots.swap, find(".zoom", dialog)]) {
      button?.addEventListener("click", () => this.#comparison?.showAs(""));
    }
    slots.heat.addEventListener("click", () => (slots["heat-map"].hidden = !toggle(slots.heat)));
    dialog.addEventListener("close", () => {
      this.clip?.show(null);
      keepSighting(null);
      if (this.hit) onClose(this.hit);
    });
  }

  /** @param {H[]} hits The ranking, which changes while the search runs. */
  setHits(hits) {
    this.#hits = hits;
    const latest = hits[this.#place];
    if (this.#dialog.open && latest && latest !== this.hit) {
      this.hit = latest;
      this.#showFacts(latest);
      this.showVerdict();
    }
    this.#showPlace();
  }

  get #place() {
    return this.#hits.findIndex(({ id }) => id === this.hit?.id);
  }

  #showPlace() {
    const place = this.#place;
    say(this.#slots.place, `${place + 1 || "–"} of ${this.#hits.length}`);
    this.#slots.previous.disabled = place <= 0;
    this.#slots.next.disabled = place === this.#hits.length - 1;
  }

  /** @param {number} step */
  step(step) {
    const next = this.#hits[this.#place + step];
    if (next) this.open(next);
    // A button that has just been disabled would drop the focus out of the dialog.
    if (document.activeElement?.matches(":disabled")) this.#dialog.focus();
  }

  /** @param {H} hit */
  open(hit) {
    this.hit = hit;
    keepSighting(hit.id);
    if (!this.#dialog.open) {
      this.#dialog.showModal();
      this.#dialog.focus();
    }
    if (hit.kind === "stills") this.#dialog.classList.remove("swapped");
    this.#showPlace();
    this.#showFacts(hit);
    this.#showFrame(hit);
    if (isWhole(hit)) this.clip?.show(hit);
    this.showVerdict();
    for (const listener of this.#listeners) listener(hit);
  }

  /** @param {(hit: H) => void} listener Told of each sighting that is opened. */
  whenShown(listener) {
    this.#listeners.push(listener);
  }

  showVerdict() {
    const { hit } = this;
    if (!hit) return;
    say(this.#slots.verdict, ...JUDGEMENTS[hit.verdict]);
    const stretch = joined(span([hit.start, hit.end]), lengthOf(hit));
    say(this.#slots.span, hit.kind === "video" ? stretch : "This still");
    const further = hit.matched && `${span(hit.matched)}, of which only the above was judged`;
    say(this.#slots.matched, further);
  }

  /** @param {H} hit */
  #showFacts(hit) {
    const slots = this.#slots;
    const video = hit.kind === "video";
    say(slots.title, joined(hit.camera || hit.source || "No camera", whenOf(hit)));
    say(slots.strength, ...strengthOf(hit));
    say(slots.source, hit.source);
    const shown = hit.recorder_time ?? "";
    const corrected = Date.parse(shown) - Date.parse(hit.recorded ?? "");
    say(slots.recorder, corrected ? clockTime(shown, 0, hit.time_zone) : "");
    say(slots.best, joined(video ? position(hit.time, 2) : hit.still, `frame ${hit.frame}`));
    const views = viewsOf(hit, MOST_VIEWS);
    showViews(slots.views, views);
    slots.single.hidden = views.length > 0;
    if (!views.length) showImage(slots.crop, hit.crop);
    if (!slots.follow) return;
    slots.follow.hidden = !video;
    slots.wearer.hidden = !hit.wearer;
  }

  /**
   * The layer on top loads first. Nothing of the sighting before is left to be seen with it.
   * @param {H} hit
   */
  async #showFrame(hit) {
    // Not by the sighting, since leaving it spoils its load even if the user comes straight back.
    const thisLoad = ++this.#latestLoad;
    const isLatest = () => thisLoad === this.#latestLoad;
    const viewport = this.#frame;
    const [heat, canvas] = [this.#slots["heat-map"], find("canvas", viewport.element)];
    viewport.content.hidden = true;
    viewport.tell("Loading the frame…", { busy: true });
    heat.removeAttribute("src");
    canvas.width = 0;
    this.#comparison?.clear("Loading…");
    const loadHeat = () => {
      heat.src = hit.heat_map;
      return heat.decode();
    };
    const loadFrame = async () => {
      const picture = await fetchPicture(hit.picture);
      if (isLatest()) {
        paint(canvas, picture);
        this.#comparison?.show(picture, hit.box);
      }
      picture.close();
    };
    const [loadTop, loadOther] = heat.hidden ? [loadFrame, loadHeat] : [loadHeat, loadFrame];
    try {
      await loadTop();
      if (!isLatest()) return;
      viewport.present(hit, hit.box);
      viewport.tell("");
      if (this.#dialog.open) this.onFrame(hit);
      await loadOther();
    } catch {
      // An image does not say why it failed, but the server does when it is asked.
      const cause = await request(hit.heat_map).then(
        () => "",
        (/** @type {Error} */ error) => error.message,
      );
      if (!isLatest()) return;
      viewport.tell(`${UNLOADED} ${cause}`);
      this.#comparison?.clear(UNLOADED);
    }
  }
}
