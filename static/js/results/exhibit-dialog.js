/** Choosing sightings and tracks, and downloading their exhibit. */

import { attempt, get, postForFile } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { count, duration, joined } from "../shared/format.js";
import * as tracks from "../tracks/wording.js";
import { isStrong } from "./order.js";
import { JUDGEMENTS, strengthOf, whenOf } from "./wording.js";

/** @typedef {import("../shared/types.js").Hit} Hit */

const MOST_TRACKS = 100;

/**
 * List the cases' finished tracks, none of them ticked.
 * @param {{id: number}[]} cases
 * @param {(id: string) => void} onToggle
 */
async function offerTracks(cases, onToggle) {
  const { tracks: section, "track-list": list } = slotsOf(find("#exhibit-dialog"));
  section.hidden = true;
  const pages = cases.map(({ id }) => get(`tracks/?case=${id}&page_size=${MOST_TRACKS}`));
  /** @type {import("../shared/types.js").Track[]} */
  const found = (await Promise.all(pages)).flatMap(({ results }) => results);
  const finished = found.filter(({ status }) => status === "done");
  showList(list, finished, "#exhibit-choice", (slots, track) => {
    slots.chosen.checked = false;
    slots.chosen.onchange = () => onToggle(track.id);
    slots.crop.src = track.crop;
    say(slots.name, joined(track.camera || track.source, duration(track.end - track.start)));
    say(slots.when, tracks.whenOf(track));
    say(slots.verdict, ...tracks.stateOf(track));
  });
  section.hidden = !finished.length;
}

/**
 * @param {string} search Its id.
 * @param {import("./cards.js").Cards} cards
 * @param {{id: number}[]} cases Those that it searched.
 */
export function openExhibit(search, cards, cases) {
  const dialog = find("#exhibit-dialog");
  const { list, confirmed, likely, none, save, status, error } = slotsOf(dialog);
  /** @type {Set<Hit>} */
  const chosen = new Set();
  /** @type {Set<string>} */
  const chosenTracks = new Set();
  const isConfirmed = (/** @type {Hit} */ hit) => hit.verdict === "confirmed";
  const listed = cards.hits.toSorted((a, b) => Number(isConfirmed(b)) - Number(isConfirmed(a)));

  const showCount = () => {
    save.disabled = !(chosen.size + chosenTracks.size) || dialog.ariaBusy === "true";
    const counts = Object.entries({ sighting: chosen.size, track: chosenTracks.size }).flatMap(
      ([noun, number]) => (number ? count(number, noun) : []),
    );
    say(status, counts.length ? `${counts.join(" and ")} chosen` : "Choose some sightings.");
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
    const fields = { hits, tracks: [...chosenTracks] };
    const made = await attempt(() => postForFile(`searches/${search}/exhibit/`, fields), error);
    dialog.ariaBusy = "false";
    showCount();
    if (made) say(status, "The exhibit is in your downloads.");
  };
  choose(isConfirmed);
  const toggleTrack = (/** @type {string} */ id) => {
    if (!chosenTracks.delete(id)) chosenTracks.add(id);
    showCount();
  };
  attempt(() => offerTracks(cases, toggleTrack), error);
  dialog.showModal();
  (chosen.size ? save : likely).focus();
}
