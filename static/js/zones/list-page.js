/** The zones of a case, and the way to draw another. */

import { API, attempt, get, ROOT } from "../shared/api.js";
import { find, say, showImage, showList, slotsOf } from "../shared/dom.js";
import { joined } from "../shared/format.js";
import { PagedList } from "../shared/paged-list.js";
import "../shared/shortcuts.js";
import { drawOutline } from "./outline.js";
import { zoneFacts } from "./wording.js";

const PICTURE_SIDE = 480;

const caseId = document.body.dataset.case ?? "";
const form = find("form#new-zone");
const camera = find("select", form);

const list = new PagedList(
  "zones/",
  (zones) => {
    showList(find("#zone-cards"), zones, "#listed-zone", (card, zone) => {
      const slots = slotsOf(card, { link: "a", picture: "img" });
      slots.link.href = zone.page;
      const picture = `${API}videos/${zone.video}/frames/${zone.frame}/?size=${PICTURE_SIDE}`;
      showImage(slots.picture, picture);
      drawOutline(slots.outline, zone.points, zone.size);
      say(slots.name, zone.name);
      say(slots.facts, joined(zoneFacts(zone), zone.created_by));
    });
    find("#no-zones").hidden = zones.length > 0;
    return null;
  },
  { case: caseId },
);
list.refresh();

attempt(async () => {
  const { cameras } = await get(`cases/${caseId}/`);
  camera.append(...cameras.map((name) => new Option(name, name)));
  form.hidden = !cameras.length;
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    const wanted = new URLSearchParams({ case: caseId, camera: camera.value, status: "ready" });
    const { results } = await get(`videos/?${wanted}&page_size=20`);
    const video = results.find((each) => each.kind === "video") ?? results[0];
    if (video) location.assign(`${ROOT}videos/${video.id}/zones/new/`);
    else say(find("#page-error"), "None of this camera's footage has been indexed yet.");
  });
});
