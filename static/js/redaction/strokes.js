/** What is painted on a frame. It must agree with search/redaction/obscuring.py, which explains it. */

import { overlap } from "../viewer/geometry.js";
import { boxesOn, drawnOn, isHidden } from "./plan.js";

/** @import { Box } from "../viewer/geometry.js" */
/** @import { Edits, Person, Plan } from "./plan.js" */

const HIDDEN_MARGINS = [0.09, 0.08, 0.05];
const SHOWN_MARGINS = [0.03, 0.07, 0.01];
const HEAD = [0.22, 0.5];
const MIDDLE = 0.7;
const SHOULDERS = 0.3;
const FARTHER = 0.03;

/** @type {(margins: number[]) => (box: Box) => Box} */
const grownBy =
  ([side, above, below]) =>
  (box) =>
    [-side, -above, 2 * side, above + below].map((share, at) => box[at] + box[3] * share);

/** @type {(box: Box) => Box} */
const middle = ([x, y, width, height]) => [
  x + ((1 - MIDDLE) / 2) * width,
  y,
  MIDDLE * width,
  height,
];

/** @type {(box: Box) => Box} */
const head = ([x, y, width, height]) => [
  x,
  y,
  width,
  Math.min(height, Math.max(HEAD[0] * height, HEAD[1] * width)),
];

/** @type {(box: Box) => Box[]} */
const figure = ([x, y, width, height]) => {
  const column = Math.min(width, Math.max(MIDDLE * width, SHOULDERS * height));
  const neck = HEAD[0] * height;
  return [
    [x + (width - column) / 2, y, column, height],
    [x, y + neck, width, height - neck],
  ];
};

/** @type {(box: Box, others: Box[]) => boolean} */
const meets = (box, others) => others.some((other) => overlap(box, other) > 0);

/**
 * @param {Plan} plan
 * @param {Edits} edits
 * @param {number} frame
 * @returns {[Box[], boolean][]} Boxes, and whether they are painted or cleared. Later ones win.
 */
export function strokesOn(plan, edits, frame) {
  /** @type {(basis: Person["basis"], hidden: boolean) => Box[]} */
  const boxes = (basis, hidden) =>
    plan.people
      .filter((each) => each.basis === basis && isHidden(each, edits) === hidden)
      .flatMap((each) => boxesOn(each, frame));
  const [shown, things] = [boxes("person", false), boxes("thing", false)];
  const [people, glimpses] = [boxes("person", true), boxes("glimpses", true)];
  const rest = [...boxes("motion", true), ...boxes("thing", true)];
  const middles = shown.map(grownBy(SHOWN_MARGINS)).map(middle);
  /** @param {Box} box */
  const mayBeInFront = (box) => {
    const passed = shown.filter((own) => box[1] + box[3] > own[1] + (1 - FARTHER) * own[3]);
    return meets(box, passed.map(grownBy(SHOWN_MARGINS)));
  };
  return [
    [[...people, ...glimpses, ...rest].map(grownBy(HIDDEN_MARGINS)), true],
    [[...shown, ...things].map(grownBy(SHOWN_MARGINS)), false],
    [glimpses.map((box) => (meets(box, things) ? box : head(box))), true],
    [middles, false],
    [people.map(head), true],
    [middles.map(head), false],
    [people.filter(mayBeInFront).flatMap(figure), true],
    [people.filter((box) => meets(box, things.map(grownBy(SHOWN_MARGINS)))), true],
    [edits.drawn.map((each) => drawnOn(each, frame)).filter((box) => box !== null), true],
  ];
}
