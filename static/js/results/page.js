/** The results page: follows a search while it runs, and shows what it found and covered. */

import { framePage, poll, ROOT } from "../shared/api.js";
import { find, say, showImage, showList } from "../shared/dom.js";
import { clockTime, joined } from "../shared/format.js";
import { SearchForm } from "../shared/search-form.js";
import { bindKeys } from "../shared/shortcuts.js";
import { clamp } from "../viewer/geometry.js";
import { showCoverage } from "./coverage.js";
import { loadCrop } from "./crops.js";
import { SightingViewer } from "./sighting.js";
import {
  isRunning,
  placeOf,
  sourcesOpened,
  strengthOf,
  verdict,
  verdictDetail,
  whenOf,
} from "./wording.js";

/** @typedef {import("../shared/types.js").Search} Search */

const COPIED_MS = 2000;

const id = find("#main").dataset.search;
const form = new SearchForm(() => ({ search: id }));
const viewer = new SightingViewer((hit) => find(`[data-key="${hit.id}"] button`)?.focus());
let linkedSighting = location.hash.replace("#sighting-", "");
let queryShown = false;

/** @param {Search} search */
function showQuery(search) {
  const { query, created, created_by: author } = search;
  for (const image of document.querySelectorAll("img")) {
    if (image.matches("[data-query-crop]")) showImage(image, query.crop);
  }
  const gone = !query.image && "Its footage has been deleted";
  say(find("#query-facts"), joined(author && `By ${author}`, clockTime(created), gone));
  const editor = query.video ? `${framePage(query)}&` : `${ROOT}picture/?`;
  find("#edit-query").href = `${editor}search=${id}`;
  find("#edit-query").hidden = find("#search").disabled = !query.image;

  form.write(search);
  const asSearched = JSON.stringify(form.read());
  form.element.addEventListener("input", () => {
    find("#filters-changed").hidden = JSON.stringify(form.read()) === asSearched;
  });
}

/** @param {Search} search */
function showHits(search) {
  const { hits, status, coverage } = search;
  const groups = ["likely", "possible"].map((name) => ({
    list: find(`#${name}`),
    members: hits.filter(({ strength }) => strength === name),
  }));
  const ranked = groups.flatMap(({ members }) => members);
  for (const { list, members } of groups) {
    showList(list, members, "#hit", (slots, hit) => {
      loadCrop(slots.crop, hit.crop);
      say(slots.rank, String(ranked.indexOf(hit) + 1));
      say(slots.camera, hit.camera || "No camera");
      say(slots.strength, ...strengthOf(hit));
      say(slots.when, whenOf(hit));
      say(slots.where, joined(placeOf(hit), hit.source));
      slots.open.onclick = () => viewer.open(hit);
    });
  }
  const searchedSome = status === "done" && sourcesOpened(coverage) > 0;
  find("#possible-title").hidden = !groups[1].members.length;
  find("#waiting").hidden = !isRunning(search) || hits.length > 0;
  find("#not-searched").hidden = isRunning(search) || searchedSome || hits.length > 0;
  find("#no-sightings").hidden = !searchedSome || hits.length > 0;

  viewer.setHits(ranked);
  const linked = hits.find((hit) => String(hit.id) === linkedSighting);
  if (linked) {
    linkedSighting = "";
    viewer.open(linked);
  }
}

/** @param {Search} search */
function showSearch(search) {
  if (!queryShown) showQuery(search);
  queryShown = true;
  say(find("#verdict"), ...verdict(search));
  say(find("#verdict-detail"), verdictDetail(search));
  find("#search-progress").value = search.progress;
  find("#search-progress").hidden = !isRunning(search);
  showCoverage(search);
  showHits(search);
  // Most searches end within a second, so look often at first and less as time passes.
  return isRunning(search) ? clamp(performance.now() / 10, 50, 1000) : null;
}

/** @param {number} step */
function focusCard(step) {
  const cards = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".card-link")]);
  const place = cards.findIndex((card) => card === document.activeElement);
  cards[place < 0 ? 0 : place + step]?.focus();
}

async function copyLink() {
  const label = find("#copy-link span");
  // Browsers give the clipboard only to pages served over HTTPS or from the same machine.
  if (!navigator.clipboard) return void prompt("Copy this link:", location.href);
  await navigator.clipboard.writeText(location.href);
  say(label, "Link copied");
  setTimeout(() => say(label, "Copy link"), COPIED_MS);
}

bindKeys(find("#main"), { arrowleft: () => focusCard(-1), arrowright: () => focusCard(1) });
find("#copy-link").addEventListener("click", copyLink);
poll(`searches/${id}/`, showSearch);
