/** How the cards are arranged and which is open, kept in the address so that a link restores it. */

/** @typedef {{timed: boolean, strong: boolean}} Arrangement By time? Without the weak ones? */

/** @returns {Arrangement} */
export function linkedArrangement() {
  const asked = new URLSearchParams(location.search);
  return { timed: asked.get("order") === "time", strong: asked.get("show") === "strong" };
}

/** @param {Arrangement} arrangement */
export function keepArrangement({ timed, strong }) {
  const address = new URL(location.href);
  const asked = { ...(timed && { order: "time" }), ...(strong && { show: "strong" }) };
  address.search = String(new URLSearchParams(asked));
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
