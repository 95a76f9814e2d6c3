/** The order and the open sighting, kept in the address so that a link restores them. */

/** @returns {"rank" | "time"} */
export function linkedOrder() {
  return new URLSearchParams(location.search).get("order") === "time" ? "time" : "rank";
}

/** @param {"rank" | "time"} order */
export function keepOrder(order) {
  const address = new URL(location.href);
  if (order === "time") address.searchParams.set("order", order);
  else address.searchParams.delete("order");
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
