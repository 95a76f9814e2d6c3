/** Reading a redaction plan, and the changes that a user makes to it. */

/** @import { Box } from "../viewer/geometry.js" */

/**
 * @typedef {object} Person
 * @property {number} id
 * @property {"person" | "glimpses" | "motion" | "thing"} basis
 * @property {boolean} is_subject
 * @property {boolean} hidden
 * @property {boolean} [is_candidate] The subject's box may be theirs or someone else's.
 * @property {number[][]} [unsure] First and last frames where they may be confused with others.
 * @property {number[][]} boxes Rows of a frame and a box, in order of frame.
 */
/** @typedef {{first_frame: number, last_frame: number}} Extent */
/** @typedef {Extent & {keys: number[][]}} Drawn With one key it is fixed. */
/** @typedef {Extent & {size: number[], people: Person[]}} Plan */
/** @typedef {{hidden: number[], revealed: number[], drawn: Drawn[]}} Edits */

/**
 * @param {Person} person
 * @param {number} frame
 * @returns {Box[]}
 */
export function boxesOn({ boxes }, frame) {
  /** @param {number} wanted */
  const firstFrom = (wanted) => {
    let [low, high] = [0, boxes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (boxes[middle][0] < wanted) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return boxes.slice(firstFrom(frame), firstFrom(frame + 1)).map((row) => row.slice(1));
}

/**
 * @param {Person} person
 * @param {Edits} edits
 */
export function isHidden({ id, hidden }, edits) {
  return edits.hidden.includes(id) || (hidden && !edits.revealed.includes(id));
}

/**
 * Hide someone who is shown, or show someone who is hidden.
 * @param {Person} person
 * @param {Edits} edits
 */
export function flip(person, edits) {
  const isAsPlanned = isHidden(person, edits) === person.hidden;
  for (const name of /** @type {const} */ (["hidden", "revealed"]))
    edits[name] = edits[name].filter((id) => id !== person.id);
  if (isAsPlanned) edits[person.hidden ? "revealed" : "hidden"].push(person.id);
}

/**
 * It moves evenly from key to key, and rests outside them.
 * @param {Drawn} drawn
 * @param {number} frame
 * @returns {?Box}
 */
export function drawnOn({ first_frame, last_frame, keys }, frame) {
  if (frame < first_frame || frame > last_frame) return null;
  const before = keys.findLast((key) => key[0] <= frame) ?? keys[0];
  const after = keys.find((key) => key[0] >= frame) ?? before;
  const share = after[0] > before[0] ? (frame - before[0]) / (after[0] - before[0]) : 0;
  return before.map((side, at) => side + share * (after[at] - side)).slice(1);
}

/**
 * @param {Drawn} drawn
 * @param {number} frame
 * @param {Box} box
 */
export function setKey(drawn, frame, box) {
  const others = drawn.keys.filter((key) => key[0] !== frame);
  drawn.keys = [...others, [frame, ...box]].sort((a, b) => a[0] - b[0]);
}
