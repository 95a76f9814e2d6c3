/**
 * Loads the cards' pictures in rank order, a few at a time, and only those on or near the screen.
 * Each costs the server a seek in a video. Asked for all at once, they would hold up the best
 * ones, and the heat map of a sighting that has just been opened.
 */

import { find, findOptional, showImage } from "../shared/dom.js";

const AT_ONCE = 2;

let loading = 0;
const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries)
      target.toggleAttribute("data-due", isIntersecting);
    loadDue();
  },
  { root: find(".findings-body"), rootMargin: "200px" },
);

function loadDue() {
  while (loading < AT_ONCE && !find("dialog#sighting").open) {
    const image = findOptional("img[data-due]:not([src])");
    if (!image) return;
    nearScreen.unobserve(image);
    loading += 1;
    showImage(image, image.dataset.url ?? null);
    Promise.allSettled([image.decode()]).then(() => {
      loading -= 1;
      loadDue();
    });
  }
}

/**
 * @param {HTMLImageElement} image
 * @param {string} url
 */
export function loadCrop(image, url) {
  image.dataset.url = url;
  if (!image.src) nearScreen.observe(image);
}

find("#sighting").addEventListener("close", loadDue);
