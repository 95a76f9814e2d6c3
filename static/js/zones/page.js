/** One zone on its camera's picture: drawing it, and then who passed through it. */

import { attempt, fetchPicture, framePage, get, ROOT, send } from "../shared/api.js";
import { askToDelete } from "../shared/deleting.js";
import { dataOf, find, say, showList } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { leaveFor } from "../shared/leaving.js";
import { clipped } from "../viewer/geometry.js";
import { connectZoom, paint, Viewport } from "../viewer/viewport.js";
import { OutlineEditor } from "./editor.js";
import { ZoneForm } from "./form.js";
import { boundsOf, cornersOf, feetOf, stretched } from "./outline.js";
import { Passes } from "./passes.js";
import { zoneFacts } from "./wording.js";

/** @import { Video, Visit, Zone } from "#api" */
/** @import { Outline } from "./outline.js" */

const TRAILS = 40;

const address = new URLSearchParams(location.search);
const viewport = new Viewport(find("#viewport"));
const editor = new OutlineEditor(viewport);
const form = new ZoneForm(editor, { save, cancel });
viewport.onZoom = connectZoom(
  document,
  () => viewport,
  () => (editor.isWhole ? boundsOf(editor.outline) : null),
);

/** @type {?Passes} Null until the zone has been kept. */
let passes = null;
/** @type {{video: Video, frame: number}} */
let shown;
/** @type {Outline} As it is kept. */
let kept = [];

/** @param {Visit} visit */
function trailOf({ path, width, height }) {
  return stretched(feetOf(path), [width, height], viewport.size);
}

/**
 * @param {string} selector
 * @param {Outline[]} trails
 */
function drawTrails(selector, trails) {
  // The closing h0 makes a dot of someone who was seen once.
  find(selector).setAttribute("d", trails.map((feet) => `M${feet.join(" ")}h0`).join(""));
}

/** @param {boolean} isDrawing */
function setDrawing(isDrawing) {
  viewport.element.classList.toggle("drawable", isDrawing);
  form.element.hidden = !isDrawing;
  find("#passes").hidden = find("#zone-actions").hidden = isDrawing;
  drawTrails(".trails", []);
  drawTrails(".trail", []);
  editor.isLine = kept.length === 2;
  editor.set(kept);
  if (!isDrawing) return;
  form.open(passes?.zone.name ?? "");
  if (shown.video.visit_count) attempt(showTrails);
}

async function showTrails() {
  const { results } = await get(`visits/?video=${shown.video.id}&page_size=${TRAILS}`);
  const trails = form.element.hidden ? [] : results.map(trailOf);
  drawTrails(".trails", trails);
  find("#trails-key").hidden = false;
}

/** @param {Zone} zone */
function showZone(zone) {
  passes ??= new Passes(zone);
  passes.zone = zone;
  passes.onPoint = (pass) => drawTrails(".trail", pass ? [trailOf(pass.visit)] : []);
  document.title = document.title.replace(/^.*(?= · )/, () => zone.name);
  say(find("#zone-name"), zone.name);
  const elsewhere = shown.video.id !== zone.video && `shown on ${shown.video.name}`;
  say(find("#zone-facts"), joined(zoneFacts(zone), elsewhere));
  kept = stretched(zone.points, zone.size, viewport.size);
  setDrawing(false);
  passes.refresh();
}

/** @param {string} name */
async function save(name) {
  const drawing = { video: shown.video.id, frame: shown.frame, points: editor.outline };
  if (!passes) {
    return leaveFor(async () => (await send("POST", "zones/", { name, ...drawing })).page);
  }
  // Only what was changed, so that a colleague's change to the rest stands.
  const changes = {
    ...(name !== passes.zone.name && { name }),
    ...(String(editor.outline) !== String(kept) && drawing),
  };
  showZone(await send("PATCH", `zones/${passes.zone.id}/`, changes));
  find("#edit-zone").focus();
}

function cancel() {
  if (!passes) return location.assign(framePage({ ...shown, video: shown.video.id, box: null }));
  setDrawing(false);
  find("#edit-zone").focus();
}

async function startNew() {
  const { video } = shown;
  const box = address.get("box")?.split(",").map(Number);
  const inside = box?.length === 4 ? clipped(box, viewport.size) : null;
  kept = inside ? cornersOf(inside) : [];
  const unnamed = `For ${video.name} only, since it has no camera name`;
  say(find("#zone-facts"), video.camera ? `For all footage of ${video.camera}` : unnamed);
  setDrawing(true);
  const { results } = await get(`zones/?video=${video.id}`);
  find("#other-zones").hidden = !results.length;
  showList(find("#other-zones ul"), results, "#other-zone", (row, zone) =>
    Object.assign(find("a", row), { href: zone.page, textContent: zone.name }),
  );
}

async function start() {
  const zone = dataOf("kept") ? await get(`zones/${dataOf("kept")}/`) : null;
  const other = zone && Number(address.get("video"));
  const video = await get(`videos/${other || zone?.video || dataOf("video")}/`);
  const middle = Math.floor((video.frame_count ?? 0) / 2);
  const asked = zone?.video === video.id ? zone.frame : Number(address.get("frame") ?? middle);
  shown = { video, frame: asked };
  // Who passed can be told without the picture, as when that frame is damaged.
  if (zone) {
    viewport.setSize({ width: zone.size[0], height: zone.size[1] });
    showZone(zone);
  }
  const picture = await fetchPicture(`videos/${video.id}/frames/${shown.frame}/`);
  const size = viewport.size;
  viewport.setSize(picture);
  viewport.tell("");
  paint(find("#viewport canvas"), picture);
  picture.close();
  if (!zone) return startNew();
  kept = stretched(zone.points, zone.size, viewport.size);
  editor.set(size === viewport.size ? editor.outline : kept);
}

find("#edit-zone").addEventListener("click", () => {
  setDrawing(true);
  editor.takeHold();
});
find("#delete-zone").addEventListener("click", () =>
  attempt(async () => {
    const question = `Delete the zone “${passes?.zone.name}”?`;
    if (await askToDelete(`zones/${dataOf("kept")}/`, question)) location.assign(`${ROOT}zones/`);
  }),
);
start().catch((error) => viewport.tell(error.message));
