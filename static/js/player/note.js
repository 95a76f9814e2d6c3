/** A few words over the picture, which go by themselves. */

import { find, say } from "../shared/dom.js";

const SHOWN_MS = 6000;
let fading = 0;

/** @param {string} text With none, the last is taken away. */
export function note(text) {
  clearTimeout(fading);
  say(find("#player-note"), text);
  if (text) fading = setTimeout(() => note(""), SHOWN_MS);
}
