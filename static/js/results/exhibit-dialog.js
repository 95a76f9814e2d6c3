/** Choosing sightings and downloading their exhibit. */

import { attempt, postForFile } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { isStrong } from "./order.js";
import { JUDGEMENTS, strengthOf, whenOf } from "./wording.js";

/** @typedef {import("../shared/types.js").Hit} Hit */

/**
 * @param {string} search Its id.
 * @param {import("./cards.js").Cards} cards
 */
export function openExhibit(search, cards) {
  const dialog = find("#exhibit-dialog");
  const { list, confirmed, likely, none, save, status, error } = slotsOf(dialog);
  /** @type {Set<Hit>} */
  const chosen = new Set();
  const isConfirmed = (/** @type {Hit} */ hit) => hit.verdict === "confirmed";
  const listed = cards.hits.toSorted((a, b) => Number(isConfirmed(b)) - Number(isConfirmed(a)));

  const showCount = () => {
    save.disabled = !chosen.size || dialog.ariaBusy === "true";
    say(
      status,
      chosen.size ? `${count(chosen.size, "sighting")} chosen` : "Choose some sightings.",
    );
  };
  /** @param {(hit: Hit) => boolean} wanted */
  const choose = (wanted) => {
    chosen.clear();
    showList(list, listed, "#exhibit-choice", (slots, hit) => {
      if (wanted(hit)) chosen.add(hit);
      slots.chosen.checked = chosen.has(hit);
      slots.chosen.onchange = () => {
        if (!chosen.delete(hit)) chosen.add(hit);
        showCount();
      };
      slots.crop.src = hit.crop;
      say(slots.name, `${cards.rankOf(hit)}. ${hit.camera || hit.source}`);
      say(slots.when, whenOf(hit));
      say(slots.verdict, ...(hit.verdict ? JUDGEMENTS[hit.verdict] : strengthOf(hit)));
    });
    showCount();
  };

  confirmed.onclick = () => choose(isConfirmed);
  likely.onclick = () => choose(isStrong);
  none.onclick = () => choose(() => false);
  save.onclick = async () => {
    const hits = cards.hits.filter((hit) => chosen.has(hit)).map(({ id }) => id);
    dialog.ariaBusy = "true";
    save.disabled = true;
    say(status, "Making the exhibit. Allow a second or so for each sighting…");
    const made = await attempt(() => postForFile(`searches/${search}/exhibit/`, { hits }), error);
    dialog.ariaBusy = "false";
    showCount();
    if (made) say(status, "The exhibit is in your downloads.");
  };
  choose(isConfirmed);
  say(error, "");
  dialog.showModal();
  (chosen.size ? save : likely).focus();
}
