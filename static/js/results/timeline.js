/** The timeline: a lane for each camera. A dot opens its sighting, and a drag sets the dates. */

import { get } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { count, pageZone, wallClock } from "../shared/format.js";
import { union } from "../shared/spans.js";
import { clamp } from "../viewer/geometry.js";
import { followDrag } from "../viewer/viewport.js";
import { Axis } from "./axis.js";
import { dayLabels } from "./days.js";
import { fillDot } from "./dots.js";
import { excludedPlaces, gatherMarks, layOutLanes } from "./lanes.js";

/** @import { Hit, SearchResult, Stretch } from "#api" */
/** @typedef {import("./axis.js").Span} Span */

/** The width of the drawings' own coordinates, as in parts/timeline.html. */
const UNITS = 1000;
const DAY_PIXELS = 44;
const TIME_PIXELS = 60;
const TICK_PIXELS = 130;
const DOT_PIXELS = 22;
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

/** @param {{left: number, right: number, text: string}} part */
function label({ left, right, text }) {
  const element = document.createElement("span");
  element.textContent = element.title = text;
  Object.assign(element.style, { left: percent(left), width: percent(right - left) });
  return element;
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
   * @param {import("./cards.js").Cards<Hit>} cards Each that is shown has a dot.
   */
  constructor(form, cards) {
    this.form = form;
    this.cards = cards;
    cards.whenLaidOut(() => this.draw());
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
    this.draw();
  }

  draw() {
    if (!this.#search) return;
    const { axis, undatedLeft, lanes } = layOutLanes(this.#footage, this.cards.shown, this.#zoom);
    this.#element.hidden = !lanes.length && !this.#zoom;
    const pixel = 1 / Math.max(this.#slots.labels.clientWidth, TICK_PIXELS);
    const slots = this.#slots;
    this.#axis = axis;
    // Lanes and dots are kept, or a colleague's verdict between press and release would lose a click.
    const rows = lanes.map((lane) => ({ ...lane, id: lane.camera }));
    showList(slots.rows, rows, "#lane", (row, lane) => this.#fillRow(row, lane, pixel));
    slots.excluded.setAttribute("d", bars(excludedPlaces(this.#search, axis)));
    /** @type {Span[]} */
    const folds = axis.stretches.slice(1).map(({ left }, at) => [axis.stretches[at].right, left]);
    slots.folds.setAttribute("d", bars(folds));
    const days = dayLabels(axis, DAY_PIXELS * pixel, pageZone());
    if (undatedLeft !== null) days.push({ left: undatedLeft, right: 1, text: "Undated, in order" });
    slots.labels.replaceChildren(...days.map(label));
    slots.times.replaceChildren(...this.#times(pixel).map(label));
    say(slots.cameras, count(lanes.length, "camera"));
    slots.whole.hidden = !this.#zoom;
    this.#showRange();
  }

  /**
   * @param {HTMLElement} row
   * @param {import("./lanes.js").Lane} lane
   * @param {number} pixel Its share of the width.
   */
  #fillRow(row, { camera, footage, marks }, pixel) {
    const slots = slotsOf(row);
    say(slots.camera, (slots.camera.title = camera || "No camera"));
    for (const path of row.querySelectorAll("path"))
      path.setAttribute("d", bars(footage[path.dataset.slot ?? ""] ?? []));
    const groups = gatherMarks(marks, DOT_PIXELS * pixel);
    const dots = groups.map((group) => ({ ...group, id: group.hits[0].id }));
    showList(slots.dots, dots, "#dot", (dot, { hits, place }) => {
      fillDot(dot, hits, (hit) => this.cards.viewer.open(hit));
      dot.style.left = percent(place);
    });
  }

  /** @param {number} pixel Each time of day stays within its stretch, whose start it always gives. */
  #times(pixel) {
    return this.#axis.stretches.flatMap(({ start, left, right }) => {
      const ticks = Math.max(1, Math.floor((right - left) / (TICK_PIXELS * pixel)));
      const width = (right - left) / ticks;
      return Array.from({ length: ticks }, (_, tick) => {
        const place = left + tick * width;
        const { time } = wallClock(tick ? this.#axis.timeAt(place) : start);
        const text = width < TIME_PIXELS * pixel ? time.slice(0, 5) : time;
        return { left: place, right: place + width, text };
      });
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
      this.form.proposeRange(...this.#range);
      this.#showRange();
    });
  }

  #dropRange() {
    this.form.withdrawRange();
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
