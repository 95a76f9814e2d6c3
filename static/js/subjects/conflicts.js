/** What has been confirmed of a subject and cannot all be true, with ways to settle it. */

import { framePage } from "../shared/api.js";
import { find, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { extentOf, titleOf } from "./chronology.js";
import { giveVerdict } from "./verdicts.js";

/** @import { Claim, Conflict } from "#api" */

/**
 * @typedef {object} Remedies
 * @property {(other: string) => void} merge
 * @property {(cameras: string[]) => void} allowOverlap
 */

/** @param {Conflict} conflict Its cameras, as the server names them. */
const camerasOf = ({ claims }) => [...new Set(claims.map(({ hit }) => hit.camera || hit.source))];

/** @param {Conflict} conflict */
function explain(conflict) {
  const { kind, claims } = conflict;
  if (kind === "disputed") return "Disputed. It is left out of the chronology until all agree.";
  if (kind === "two_subjects") {
    return `One visit is confirmed for both ${claims.map(({ name }) => name).join(" and ")}.`;
  }
  const clocks = camerasOf(conflict).length > 1 ? ", unless a clock is wrong" : "";
  return `In two places at once. One of these is someone else${clocks}.`;
}

/**
 * @param {HTMLElement} element
 * @param {Claim} claim
 */
function fillClaim(element, { subject, name, hit, repeats }) {
  const slots = slotsOf(element, { crop: "img", title: "a" });
  showImage(slots.crop, hit.crop);
  say(slots.title, titleOf(hit));
  slots.title.href = framePage(hit);
  say(slots.length, extentOf(hit));
  const verdicts = hit.judgements.filter(({ verdict }) => verdict);
  say(slots.said, verdicts.map(({ verdict, author }) => `${verdict} by ${author}`).join(", "));
  say(slots.reject, `Not ${name}`);
  slots.reject.onclick = () =>
    giveVerdict(subject, [hit, ...repeats], "rejected", `Rejected for ${name}: ${titleOf(hit)}.`);
  slots.confirm.hidden = hit.verdict !== "disputed";
  slots.confirm.onclick = () =>
    giveVerdict(subject, [hit], "confirmed", `Confirmed: ${titleOf(hit)}.`);
}

/**
 * @param {Conflict[]} conflicts
 * @param {Remedies} remedies
 */
export function showConflicts(conflicts, { merge, allowOverlap }) {
  const listed = conflicts.map((each) => ({
    ...each,
    id: each.claims.map(({ hit }) => hit.id).join(),
  }));
  showList(find("#conflicts"), listed, "#conflict", (row, conflict) => {
    const { kind, claims } = conflict;
    const slots = slotsOf(row);
    say(slots.what, explain(conflict));
    const keyed = claims.map((claim) => ({ ...claim, id: claim.hit.id }));
    showList(slots.claims, keyed, "#claim", fillClaim);
    slots.merge.hidden = kind !== "two_subjects";
    slots.merge.onclick = () => merge(claims[1].subject);
    slots.overlap.hidden = kind !== "two_places" || camerasOf(conflict).length < 2;
    slots.overlap.onclick = () => allowOverlap(camerasOf(conflict));
  });
}
