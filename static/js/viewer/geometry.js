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
