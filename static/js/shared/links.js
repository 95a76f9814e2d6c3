/** A list of the links for people with no account, to copy and to revoke. */

import { copyText } from "./clipboard.js";
import { say, showList, slotsOf } from "./dom.js";
import { clockTime, count, joined } from "./format.js";

/** @import { CaseShare, Share } from "#api" */

/** @param {Share} share */
function stateOf({ live, revoked, expires }) {
  if (live) return `Works until ${clockTime(expires)}`;
  if (revoked) return "Revoked";
  return Date.parse(expires) <= Date.now() ? `Expired ${clockTime(expires)}` : "Ended";
}

/**
 * @param {HTMLElement} list
 * @param {(Share & Partial<CaseShare>)[]} shares
 * @param {(share: Share) => unknown} revoke
 */
export function showLinks(list, shares, revoke) {
  showList(list, shares, "#share-link", (row, share) => {
    const slots = slotsOf(row, { url: "input", origin: "a" });
    const { live, url, page, sighting_count: number } = share;
    say(slots.state, stateOf(share), live ? "good" : "");
    say(slots.made, joined(`Made ${clockTime(share.created)}`, share.created_by));
    say(slots.origin, page && (share.name || "A search"));
    slots.origin.href = page ?? "";
    const held = number === null ? "Every sighting of the search" : count(number, "sighting");
    const others = share.redacted ? "others hidden" : "nobody hidden";
    say(slots.contents, joined(held, others, !url && "also of a case that you are not in"));
    slots.url.value = url;
    slots.url.hidden = slots.copy.hidden = !live || !url;
    slots.revoke.hidden = !live;
    slots.url.onfocus = () => slots.url.select();
    slots.copy.onclick = () => copyText(url, slots.copy);
    slots.revoke.onclick = () => revoke(share);
  });
}
