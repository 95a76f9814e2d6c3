/** One sighting's card. It has room for little, and the preview says the rest. */

import { say, slotsOf } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { loadCrop } from "./crops.js";
import {
  brieflyWhen,
  isWhole,
  JUDGEMENTS,
  lengthOf,
  strengthOf,
  whenOf,
  whereOf,
} from "./wording.js";

/**
 * @param {HTMLElement} card
 * @param {import("./wording.js").ShownHit} hit
 * @param {{rank: number, oneDay: boolean, unsaved: ?[string, string]}} setting `oneDay` says that
 *   the other cards have the same date, and `unsaved` stands in for the verdict.
 */
export function fillCard(card, hit, { rank, oneDay, unsaved }) {
  const slots = slotsOf(card, { crop: "img" });
  card.style.setProperty("--aspect", String(hit.crop_aspect));
  loadCrop(slots.crop, hit.crop);
  say(slots.strength, ...strengthOf(hit));
  say(slots.verdict, ...(unsaved ?? JUDGEMENTS[hit.verdict]));
  say(slots.length, lengthOf(hit));
  say(slots.rank, String(rank));
  say(slots.camera, hit.camera || hit.source || "No camera");
  say(slots.brief, brieflyWhen(hit, oneDay));
  say(slots.when, whenOf(hit));
  say(slots.where, joined(whereOf(hit), hit.recalled && "From an earlier search"));
  say(slots.note, hit.note);
  slots.open.dataset.verdict = hit.verdict;
  if (!slots.follow) return; // a shared link only shows
  slots.follow.hidden = hit.kind !== "video";
  slots.wearer.hidden = !hit.wearer;
}

/** @param {import("./wording.js").ShownHit} [hit] */
export function previewOf(hit) {
  if (!hit) return undefined;
  const length = lengthOf(hit) && `${lengthOf(hit)} in view`;
  return {
    views: hit.views?.length ? hit.views : [hit.crop],
    title: joined(hit.camera, whenOf(hit)),
    facts: joined(whereOf(hit), length, hit.recalled && "From an earlier search"),
    note: hit.note,
    clip: isWhole(hit) ? hit : null,
  };
}
