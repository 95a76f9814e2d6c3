/** The timeline's dots. Sightings too near to tell apart share a numbered one, which lists them. */

import { find, fromTemplate, say, slotsOf } from "../shared/dom.js";
import { count, joined } from "../shared/format.js";
import { clamp } from "../viewer/geometry.js";
import { JUDGEMENTS, strengthOf, whenOf, whereOf } from "./wording.js";

/** @import { Hit } from "#api" */

/** A shared dot looks like the first of these that it has. */
const KINDS = ["confirmed", "disputed", "likely", "possible", "rejected"];
const MARGIN_PIXELS = 8;

/**
 * @param {HTMLElement} dot
 * @param {Hit[]} hits In order of time.
 * @param {(hit: Hit) => void} onOpen
 */
export function fillDot(dot, hits, onOpen) {
  const kinds = hits.map((hit) => String(hit.verdict || hit.strength));
  dot.className = `dot ${KINDS.find((kind) => kinds.includes(kind))}`;
  const [first] = hits;
  if (hits.length > 1) dot.dataset.count = hits.length > 99 ? "99+" : String(hits.length);
  else delete dot.dataset.count;
  dot.onpointerenter = () => {
    dot.title =
      hits.length > 1
        ? `${count(hits.length, "sighting")}. Click to choose one.`
        : joined(whenOf(first), strengthOf(first)[0], JUDGEMENTS[first.verdict][0]);
  };
  dot.onclick = () => (hits.length > 1 ? listAbove(dot, hits, onOpen) : onOpen(first));
}

/**
 * @param {HTMLElement} dot
 * @param {Hit[]} hits
 * @param {(hit: Hit) => void} onOpen
 */
function listAbove(dot, hits, onOpen) {
  const menu = find("#near-sightings");
  const rows = hits.map((hit) => {
    const row = fromTemplate("#near-sighting");
    const slots = slotsOf(row, { crop: "img" });
    slots.crop.src = hit.crop;
    say(slots.when, hit.recorded ? whenOf(hit) : whereOf(hit));
    say(slots.state, ...(hit.verdict ? JUDGEMENTS[hit.verdict] : strengthOf(hit)));
    row.onclick = () => {
      menu.hidePopover();
      onOpen(hit);
    };
    return row;
  });
  menu.replaceChildren(...rows);
  menu.showPopover();
  const { left, top } = dot.getBoundingClientRect();
  const furthest = innerWidth - menu.offsetWidth - MARGIN_PIXELS;
  menu.style.left = `${clamp(left - menu.offsetWidth / 2, MARGIN_PIXELS, furthest)}px`;
  menu.style.bottom = `${innerHeight - top + MARGIN_PIXELS}px`;
  menu.scrollTo(0, 0);
  rows[0].focus();
}
