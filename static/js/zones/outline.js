/** Outlines of zones: lists of points, of which two are a line and more an area. */

import { clamp } from "../viewer/geometry.js";

/** @import { Box, Size } from "../viewer/geometry.js" */

/** @typedef {number[][]} Outline Each point's x and y in display pixels. */

/** @param {Box} box */
export function cornersOf([x, y, width, height]) {
  return [
    [x, y],
    [x + width, y],
    [x + width, y + height],
    [x, y + height],
  ];
}

/**
 * @param {Outline} outline
 * @returns {Box}
 */
export function boundsOf(outline) {
  const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

/**
 * The nearest whole pixel of the picture.
 * @param {number[]} point
 * @param {Size} size
 */
export function confined([x, y], { width, height }) {
  return [clamp(Math.round(x), 0, width), clamp(Math.round(y), 0, height)];
}

/**
 * Moved as far as the picture allows, with its shape kept.
 * @param {Outline} outline
 * @param {number[]} shift
 * @param {Size} size
 */
export function shifted(outline, [dx, dy], size) {
  const [left, top, width, height] = boundsOf(outline);
  const across = clamp(dx, -left, size.width - left - width);
  const down = clamp(dy, -top, size.height - top - height);
  return outline.map(([x, y]) => confined([x + across, y + down], size));
}

/**
 * @param {Outline} outline
 * @param {number[]} from The width and height of its picture.
 * @param {Size} to
 */
export function stretched(outline, [width, height], to) {
  return outline.map(([x, y]) => [(x / width) * to.width, (y / height) * to.height]);
}

/**
 * The corner that starts the edge nearest to a point, or -1 if none is within `reach`.
 * @param {Outline} outline
 * @param {number[]} point
 * @param {number} reach
 */
export function edgeNear(outline, [x, y], reach) {
  const gaps = outline.map(([fromX, fromY], at) => {
    const [toX, toY] = outline[(at + 1) % outline.length];
    const [across, down, dx, dy] = [toX - fromX, toY - fromY, x - fromX, y - fromY];
    const share = clamp((dx * across + dy * down) / (across ** 2 + down ** 2 || 1), 0, 1);
    return Math.hypot(dx - share * across, dy - share * down);
  });
  const least = Math.min(...gaps);
  return least <= reach ? gaps.indexOf(least) : -1;
}

/** @param {number[][]} path Rows of a time and a box. */
export function feetOf(path) {
  return path.map(([, x, y, width, height]) => [x + width / 2, y + height]);
}

/**
 * Draw on an `svg.outlines` that lies over a picture.
 * @param {Element} drawing
 * @param {Outline} outline
 * @param {number[]} size The picture's width and height.
 */
export function drawOutline(drawing, outline, size) {
  drawing.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  drawing.querySelector(".zone")?.setAttribute("points", outline.join(" "));
}
