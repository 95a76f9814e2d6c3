/** What ties a page of results to subjects. */

import { attempt, get } from "../shared/api.js";
import { find } from "../shared/dom.js";
import { bindKeys } from "../shared/shortcuts.js";
import { addToSubject } from "./adding.js";

/** @typedef {import("../results/cards.js").Cards<import("#api").Hit>} Cards */

/** @param {Cards} cards */
export function offerSightingToSubject(cards) {
  find("#hit-to-subject").onclick = () =>
    cards.viewer.hit && addToSubject({ hit: cards.viewer.hit.id });
}

/**
 * @param {string} search Its id.
 * @param {Cards} cards
 */
export function offerSearchToSubject(search, cards) {
  const add = () => addToSubject({ search });
  offerSightingToSubject(cards);
  find("#search-to-subject").onclick = add;
  bindKeys(find("#main"), { k: add });
  attempt(async () => {
    // Nobody should confirm a sighting without knowing whose it then becomes.
    for (const { name, page } of (await get(`subjects/?search=${search}`)).results) {
      const link = Object.assign(document.createElement("a"), { textContent: name, href: page });
      find("#own-subjects").append(" ", link);
      find("#own-subjects").hidden = false;
    }
  });
}
