/** Boxes of whole display pixels that always lie inside their picture. */

/** @typedef {number[]} Box x, y, width and height in display pixels. */
/** @typedef {{width: number, height: number}} Size */

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Drag some of a box's edges. An edge that passes its opposite turns the box inside out.
 * @param {Box} box
 * @param {string} edges Any of n, e, s and w.
 * @param {number} dx
 * @param {number} dy
 * @param {Size} size
 * @returns {Box}
 */
export function resized([x, y, width, height], edges, dx, dy, size) {
  /** @type {(at: number, edge: string, shift: number, limit: number) => number} */
  const place = (at, edge, shift, limit) =>
    clamp(Math.round(edges.includes(edge) ? at + shift : at), 0, limit);
  const [left, right] = [place(x, "w", dx, size.width), place(x + width, "e", dx, size.width)];
  const [top, bottom] = [place(y, "n", dy, size.height), place(y + height, "s", dy, size.height)];
  return [
    Math.min(left, right),
    Math.min(top, bottom),
    Math.abs(right - left),
    Math.abs(bottom - top),
  ];
}

/**
 * @param {Box} box
 * @param {number} dx
 * @param {number} dy
 * @param {Size} size
 * @returns {Box}
 */
export function moved([x, y, width, height], dx, dy, size) {
  return [
    clamp(Math.round(x + dx), 0, size.width - width),
    clamp(Math.round(y + dy), 0, size.height - height),
    width,
    height,
  ];
}

/**
 * The part of a box that lies inside a picture, or null if none does.
 * @param {Box} box
 * @param {Size} size
 */
export function clipped(box, size) {
  const inside = resized(box, "", 0, 0, size);
  return inside[2] > 0 && inside[3] > 0 ? inside : null;
}

/**
 * Intersection over union.
 * @param {Box} first
 * @param {Box} second
 */
export function overlap(first, second) {
  const [across, down] = [0, 1].map((axis) => {
    const end = Math.min(first[axis] + first[axis + 2], second[axis] + second[axis + 2]);
    return Math.max(0, end - Math.max(first[axis], second[axis]));
  });
  const shared = across * down;
  return shared && shared / (first[2] * first[3] + second[2] * second[3] - shared);
}

/**
 * Of the things under a point, the one whose middle is nearest. So each of two people who overlap
 * can be pointed at, and so can someone in front of a bus.
 * @template {{box: Box}} T
 * @param {T[]} things
 * @param {{x: number, y: number}} point
 * @returns {T | undefined}
 */
export function pointedAt(things, { x, y }) {
  /** @param {T} thing */
  const away = ({ box: [left, top, width, height] }) => {
    const [dx, dy] = [Math.abs(x - left - width / 2), Math.abs(y - top - height / 2)];
    return dx <= width / 2 && dy <= height / 2 ? Math.hypot(dx, dy) : Infinity;
  };
  return things.filter((thing) => away(thing) < Infinity).sort((a, b) => away(a) - away(b))[0];
}
