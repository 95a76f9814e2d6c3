/**
 * The timeline's scale. Footage is often minutes long and days apart, so long gaps are folded.
 * Times are milliseconds since 1970, and places run from 0 to 1.
 */

import { union } from "../shared/spans.js";

/** @typedef {[number, number]} Span */
/** @typedef {{start: number, end: number, left: number, right: number}} Stretch */

const MOST_FOLDS = 12;
/** A gap is folded when it would take more than this share of the unfolded time. */
const FOLDED_SHARE = 0.15;
const FOLD_WIDTH = 0.015;
/** However brief a stretch is, it gets this share of an average one's width. */
const LEAST_SHARE = 0.4;
const SECOND = 1000;

/**
 * @param {Span[]} footage In order, and not empty.
 * @returns {Span[]} What is left between the folds.
 */
function unfolded(footage) {
  const [first, last] = [footage[0][0], footage[footage.length - 1][1]];
  const gaps = footage.slice(1).map(([start], before) => [footage[before][1], start]);
  const longest = gaps.sort((a, b) => b[1] - b[0] - (a[1] - a[0])).slice(0, MOST_FOLDS);
  let [remaining, folds] = [last - first, 0];
  longest.forEach(([start, end], place) => {
    if (end - start > FOLDED_SHARE * remaining) folds = place + 1;
    remaining -= end - start;
  });
  const edges = [first, ...longest.slice(0, folds).flat(), last].sort((a, b) => a - b);
  return edges.flatMap((start, at) => (at % 2 ? [] : [[start, edges[at + 1]]]));
}

export class Axis {
  /** @type {Stretch[]} */
  stretches = [];
  /** @type {number[]} */
  #times = [];
  /** @type {number[]} */
  #places = [];

  /**
   * @param {Span[]} spans Where there is footage.
   * @param {number} width How much of the timeline they get.
   */
  constructor(spans, width) {
    if (!spans.length) return;
    // Whole seconds give a lone still a width, and are what the form's fields hold.
    const footage = union(
      spans.map(([start, end]) => [
        Math.floor(start / SECOND) * SECOND,
        Math.max(Math.floor(start / SECOND) + 1, Math.ceil(end / SECOND)) * SECOND,
      ]),
    );
    const kept = unfolded(footage);
    const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b);
    const lengths = kept.map(([start, end]) => end - start);
    const least = (LEAST_SHARE * sum(lengths)) / kept.length;
    const weights = lengths.map((length) => Math.max(length, least));
    const scale = (width - FOLD_WIDTH * (kept.length - 1)) / sum(weights);
    let right = -FOLD_WIDTH;
    this.stretches = kept.map(([start, end], at) => {
      const left = right + FOLD_WIDTH;
      right = left + weights[at] * scale;
      return { start, end, left, right };
    });
    this.#times = kept.flat();
    this.#places = this.stretches.flatMap((stretch) => [stretch.left, stretch.right]);
  }

  /** @param {number} time Times beyond the footage are put at its ends. */
  placeOf(time) {
    return convert(time, this.#times, this.#places);
  }

  /**
   * @param {Span} times
   * @returns {Span}
   */
  placesOf([start, end]) {
    return [this.placeOf(start), this.placeOf(end)];
  }

  /** @param {number} place */
  timeAt(place) {
    return convert(place, this.#places, this.#times);
  }
}

/**
 * Interpolate between two rising scales.
 * @param {number} value
 * @param {number[]} from
 * @param {number[]} to
 */
function convert(value, from, to) {
  const next = from.findIndex((knot) => knot > value);
  if (next <= 0) return to.at(next) ?? 0;
  const part = (value - from[next - 1]) / (from[next] - from[next - 1]);
  return to[next - 1] + part * (to[next] - to[next - 1]);
}
