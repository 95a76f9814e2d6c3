/** What a sighting leads on to: a track, a search of its own or for its wearer, or its frame. */

import { attempt, framePage } from "../shared/api.js";
import { find } from "../shared/dom.js";
import { startSearch } from "../shared/search-form.js";
import { bindKeys } from "../shared/shortcuts.js";
import { startTrack } from "../tracks/starting.js";

/** @import { Hit } from "#api" */

/**
 * @param {import("./cards.js").Cards<Hit>} cards
 * @param {() => Parameters<typeof startSearch>[0]} [filters] For the search for a wearer.
 */
export function connectSightingActions(cards, filters = () => ({})) {
  /** @typedef {(hit: Hit, notice: HTMLElement) => unknown} Action */
  /** @type {Action} */
  const follow = (hit, notice) => hit.kind === "video" && startTrack({ hit: hit.id }, notice);
  /** @type {Action} */
  const seekWearer = ({ wearer }, notice) =>
    wearer &&
    attempt(() => startSearch({ ...filters(), any_orientation: "false", visit: wearer }), notice);

  /** @type {Record<string, Action>} */
  const forOpened = {
    "#follow-hit": follow,
    "#wearer-hit": seekWearer,
    "#search-hit": (hit, notice) => attempt(() => startSearch({ hit: hit.id }), notice),
    "#open-frame": (hit) => location.assign(`${framePage(hit)}&search=${hit.search}`),
  };
  for (const [selector, action] of Object.entries(forOpened)) {
    find(selector).addEventListener("click", () => {
      if (cards.viewer.hit) action(cards.viewer.hit, find("#review-error"));
    });
  }
  for (const { slot, key, action } of [
    { slot: "follow", key: "g", action: follow },
    { slot: "wearer", key: "p", action: seekWearer },
  ]) {
    const run = (/** @type {Hit | undefined} */ hit) => hit && action(hit, find("#page-error"));
    cards.onPress(slot, run);
    bindKeys(find("#main"), { [key]: () => run(cards.focused) });
  }
}
