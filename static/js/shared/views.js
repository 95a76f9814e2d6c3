/** A visit's several views, side by side. */

import { showImage, showList, slotsOf } from "./dom.js";

/**
 * @param {HTMLElement} list
 * @param {string[]} urls
 * @param {(image: HTMLImageElement, url: string) => void} [load]
 */
export function showViews(list, urls, load = showImage) {
  const items = urls.map((url) => ({ id: url, url }));
  showList(list, items, "#view", (row, { url }) => load(slotsOf(row, { view: "img" }).view, url));
  list.hidden = !urls.length;
}
