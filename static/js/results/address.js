/** How the cards are arranged and which is open, kept in the address so that a link restores it. */

/**
 * @typedef {object} Arrangement
 * @property {boolean} timed By time, and not by rank.
 * @property {boolean} strong Only the likely and the confirmed.
 * @property {boolean} weak The weaker matches too.
 * @property {?string} camera Only this camera's. Blank is footage that has none.
 */

/** @returns {Arrangement} */
export function linkedArrangement() {
  const asked = new URLSearchParams(location.search);
  return {
    timed: asked.get("order") === "time",
    strong: asked.get("show") === "strong",
    weak: asked.get("weak") === "shown",
    camera: asked.get("camera"),
  };
}

/** @param {Arrangement} arrangement */
export function keepArrangement({ timed, strong, weak, camera }) {
  const address = new URL(location.href);
  const asked = { order: timed && "time", show: strong && "strong", weak: weak && "shown", camera };
  for (const [name, value] of Object.entries(asked)) {
    if (typeof value === "string") address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, "", address);
}

/** @returns {number} The sighting's id, or 0 for none. */
export function linkedSighting() {
  return Number(location.hash.match(/^#sighting-(\d+)$/)?.[1] ?? 0);
}

/** @param {?number} id */
export function keepSighting(id) {
  const address = new URL(location.href);
  address.hash = id === null ? "" : `sighting-${id}`;
  history.replaceState(null, "", address);
}
