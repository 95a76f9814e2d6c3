/** The timeline: a lane for each camera. A dot opens its sighting, and a drag sets the dates. */

import { get } from "../shared/api.js";
import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { clockTime, count, joined } from "../shared/format.js";
import { clamp } from "../viewer/geometry.js";
import { followDrag } from "../viewer/viewport.js";
import { Axis, union } from "./axis.js";
import { excludedPlaces, layOutLanes } from "./lanes.js";
import { JUDGEMENTS, strengthOf, whenOf } from "./wording.js";

/** @import { Hit, SearchResult, Stretch } from "#api" */
/** @typedef {import("./axis.js").Span} Span */

/** The width of the drawings' own coordinates, as in parts/timeline.html. */
const UNITS = 1000;
const LABEL_PIXELS = 170;
/** A press that moves less than this is a click. */
const DRAG_PIXELS = 4;
const SECOND = 1000;
/** Of the whole width, so that a still, which is a moment, can be seen. */
const LEAST_BAR = 0.004;

const percent = (/** @type {number} */ place) => `${100 * place}%`;

/** One path for all of a lane's spans keeps 10,000 sources quick. @param {Span[]} spans */
function bars(spans) {
  return union(
    spans.map(([left, right]) => [left * UNITS, Math.max(right, left + LEAST_BAR) * UNITS]),
  )
    .map(([left, right]) => `M${left.toFixed(1)} 0H${right.toFixed(1)}V1H${left.toFixed(1)}Z`)
    .join("");
}

export class Timeline {
  #element = find("#timeline");
  #slots = slotsOf(this.#element);
  /** @type {?SearchResult} */
  #search = null;
  /** @type {Stretch[]} */
  #footage = [];
  #axis = new Axis([], 1);
  /** @type {?Span} */
  #zoom = null;
  /** @type {?Span} */
  #range = null;

  /**
   * @param {import("../shared/search-form.js").SearchForm} form
   * @param {(hit: Hit) => void} onOpen
   */
  constructor(form, onOpen) {
    this.form = form;
    this.onOpen = onOpen;
    const { lanes, exclude, zoom, clear, whole } = this.#slots;
    lanes.addEventListener("pointerdown", (press) => this.#drag(press));
    exclude.addEventListener("click", () => {
      if (this.#range) form.exclude(...this.#range);
      this.#dropRange();
    });
    clear.addEventListener("click", () => this.#dropRange());
    zoom.addEventListener("click", () => {
      this.#zoom = this.#range;
      this.#dropRange();
      this.draw();
    });
    whole.addEventListener("click", () => {
      this.#zoom = null;
      this.draw();
    });
    new ResizeObserver(() => this.draw()).observe(this.#slots.labels);
  }

  /** @param {SearchResult} search A finished one. */
  async show(search) {
    this.#footage = await get(`searches/${search.id}/timeline/`);
    this.#search = search;
    this.#element.hidden = !this.#footage.length && !search.hits.length;
    this.draw();
  }

  draw() {
    if (!this.#search) return;
    const { axis, undatedLeft, lanes } = layOutLanes(this.#footage, this.#search.hits, this.#zoom);
    const slots = this.#slots;
    this.#axis = axis;
    slots.rows.replaceChildren(...lanes.map((lane) => this.#row(lane)));
    slots.excluded.setAttribute("d", bars(excludedPlaces(this.#search, axis)));
    /** @type {Span[]} */
    const folds = axis.stretches.slice(1).map(({ left }, at) => [axis.stretches[at].right, left]);
    slots.folds.setAttribute("d", bars(folds));
    slots.labels.replaceChildren(...this.#labels(undatedLeft));
    say(slots.cameras, count(lanes.length, "camera"));
    slots.whole.hidden = !this.#zoom;
    this.#showRange();
  }

  /** @param {import("./lanes.js").Lane} lane */
  #row({ camera, footage, marks }) {
    const row = fromTemplate("#lane");
    const slots = slotsOf(row);
    say(slots.camera, (slots.camera.title = camera || "No camera"));
    for (const [state, spans] of Object.entries(footage))
      slots[state].setAttribute("d", bars(spans));
    for (const { hit, place } of marks) {
      const dot = document.createElement("i");
      dot.className = `dot ${hit.verdict || hit.strength}`;
      dot.style.left = percent(place);
      dot.onpointerenter = () => {
        dot.title = joined(whenOf(hit), strengthOf(hit)[0], JUDGEMENTS[hit.verdict][0]);
      };
      dot.onclick = () => this.onOpen(hit);
      slots.track.append(dot);
    }
    return row;
  }

  /** @param {?number} undatedLeft */
  #labels(undatedLeft) {
    const room = LABEL_PIXELS / Math.max(this.#slots.labels.clientWidth, LABEL_PIXELS);
    const { stretches } = this.#axis;
    const limit = (undatedLeft ?? 1) - 0.8 * room;
    /** @type {[number, string][]} */
    const labels = [];
    for (const { left, right } of stretches) {
      const ticks = Math.max(1, Math.floor((right - left) / room));
      for (let tick = 0; tick < ticks; tick++) {
        const place = left + (tick * (right - left)) / ticks;
        if (place > limit || place < (labels.at(-1)?.[0] ?? -1) + 0.8 * room) continue;
        labels.push([place, clockTime(this.#axis.timeAt(place))]);
      }
    }
    if (undatedLeft !== null) labels.push([undatedLeft, "Undated, in order"]);
    return labels.map(([place, text]) => {
      const label = document.createElement("span");
      label.textContent = text;
      label.style.left = percent(place);
      return label;
    });
  }

  /** @param {PointerEvent} press */
  #drag(press) {
    const { lanes, labels } = this.#slots;
    const { left, width } = labels.getBoundingClientRect();
    const placeAt = (/** @type {PointerEvent} */ { clientX }) => (clientX - left) / width;
    const datedEnd = this.#axis.stretches.at(-1)?.right ?? -1;
    const onDot = /** @type {Element} */ (press.target).matches(".dot");
    if (press.button || onDot || clamp(placeAt(press), 0, datedEnd) !== placeAt(press)) return;
    followDrag(lanes, press, (move) => {
      if (Math.abs(move.clientX - press.clientX) < DRAG_PIXELS) return;
      const times = [press, move].map((event) => this.#axis.timeAt(placeAt(event)) / SECOND);
      const start = Math.floor(Math.min(...times));
      this.#range = [start * SECOND, Math.max(start + 1, Math.ceil(Math.max(...times))) * SECOND];
      this.form.setRange(...this.#range);
      this.#showRange();
    });
  }

  /** From and To go back to what was searched. */
  #dropRange() {
    const { from = null, to = null } = this.#search?.filters ?? {};
    this.form.setRange(from, to);
    this.#range = null;
    this.#showRange();
  }

  #showRange() {
    const { chosen, actions, hint } = this.#slots;
    const places = this.#range && this.#axis.placesOf(this.#range);
    chosen.setAttribute("d", places ? bars([places]) : "");
    actions.hidden = !places;
    hint.hidden = Boolean(places) || !this.#axis.stretches.length;
  }
}
