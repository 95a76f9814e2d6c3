/** The labels that say what footage was covered. */

import { say } from "./dom.js";

/**
 * @param {HTMLElement} list
 * @param {import("#api").Fact[]} facts
 */
export function showFacts(list, facts) {
  list.replaceChildren(
    ...facts.map(({ text, tone }) => {
      const item = document.createElement("li");
      say(item, text, tone);
      return item;
    }),
  );
}
