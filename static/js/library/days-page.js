/** The library by day: every camera on one day, or one camera on all its days. */

import { attempt, framePage, get, ROOT } from "../shared/api.js";
import { find, say, showList } from "../shared/dom.js";
import { cameraName, count, dayName, joined } from "../shared/format.js";
import { Poller } from "../shared/polling.js";
import { bindKeys } from "../shared/shortcuts.js";
import { footageNear, lengthOf } from "./day-places.js";
import { fillDayRow } from "./day-row.js";

/** @import { Calendar, CameraDay } from "#api" */

/** Visits are found in the background, and fill in what is not known. */
const POLL_MS = 15_000;
const WEEKDAY = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", weekday: "short" });

const caseId = document.body.dataset.case ?? "";
const [dayChoice, cameraChoice] = [find("select#day"), find("select#camera")];
const rows = find("#day-rows");
const poller = new Poller();

/** @param {string} day As the API writes it. */
function wordDay(day) {
  const midnight = Date.parse(day);
  return `${WEEKDAY.format(midnight)} ${dayName(midnight, midnight, "UTC", true)}`;
}

/** @param {{day: string} | {camera: string}} wanted */
const addressOf = (wanted) => `?${new URLSearchParams({ case: caseId, ...wanted })}`;

/**
 * @param {CameraDay} day
 * @param {number} second
 */
async function open(day, second) {
  const near = footageNear(day, second);
  if (!near) return;
  const { video, frame = 0 } = near;
  if (video) return location.assign(framePage({ video, frame, box: null }));
  const time = new Date(Date.parse(day.start) + near.first * 1000).toISOString();
  const query = new URLSearchParams({ camera: day.camera, time });
  const { at, previous, next } = await get(`cases/${caseId}/footage/?${query}`);
  const place = at ?? next ?? previous;
  if (!place) throw new Error("That footage is no longer there. Reload the page.");
  location.assign(`${ROOT}videos/${place.video}/?t=${place.seconds.toFixed(3)}`);
}

/**
 * @param {CameraDay[]} days
 * @param {boolean} isOneCamera
 */
function showDays(days, isOneCamera) {
  const items = days.map((day, place) => ({
    id: isOneCamera ? `day ${day.day}` : `camera ${day.camera}`,
    day,
    hasAxis: !place || lengthOf(day) !== lengthOf(days[place - 1]),
  }));
  showList(rows, items, "#day-row", (row, { day, hasAxis }) =>
    fillDayRow(row, day, {
      name: isOneCamera ? wordDay(day.day) : cameraName(day.camera),
      link: addressOf(isOneCamera ? { day: day.day } : { camera: day.camera }),
      hasAxis,
      open: (second) => attempt(() => open(day, second)),
    }),
  );
  find("#no-days").hidden = days.length > 0;
  return days.some(({ unknown }) => unknown.length) ? POLL_MS : null;
}

/** The first option of each list is "all", and just one of the two is on it. */
function showChosen() {
  const [isOneCamera, place] = [cameraChoice.selectedIndex > 0, dayChoice.selectedIndex];
  const wanted = isOneCamera ? { camera: cameraChoice.value } : { day: dayChoice.value };
  find("button#day-before").disabled = place < 2;
  find("button#day-after").disabled = !place || place === dayChoice.length - 1;
  history.replaceState(null, "", addressOf(wanted));
  rows.ariaBusy = "true";
  poller.start(`cases/${caseId}/days/${addressOf(wanted)}`, (days) => showDays(days, isOneCamera));
}

/** @param {number} place In the list of days. */
function chooseDay(place) {
  [dayChoice.selectedIndex, cameraChoice.selectedIndex] = [place, 0];
  showChosen();
}

/** @param {number} place In the list of cameras. */
function chooseCamera(place) {
  [dayChoice.selectedIndex, cameraChoice.selectedIndex] = [0, place];
  showChosen();
}

/** @param {Calendar["unplaced"]} sources There may be thousands, so they are listed on request. */
function offerUnplaced(sources) {
  const notice = find("#unplaced");
  say(find("summary", notice), `Not shown in full: ${count(sources.length, "source")}`);
  notice.hidden = !sources.length;
  notice.ontoggle = () =>
    showList(find("ul", notice), sources, "#unplaced-source", (row, source) => {
      say(find("a", row), source.name);
      find("a", row).href = `${ROOT}videos/${source.id}/`;
      say(find("span", row), joined(source.camera, source.reason));
    });
}

/** @param {Calendar} calendar */
function start({ days, cameras, unplaced }) {
  offerUnplaced(unplaced);
  if (!days.length) return showDays([], false);
  dayChoice.append(
    new Option("All days"),
    ...days.map(
      (each) => new Option(joined(wordDay(each.day), count(each.cameras, "camera")), each.day),
    ),
  );
  cameraChoice.append(
    new Option("All cameras"),
    ...cameras.map((name) => new Option(cameraName(name), name)),
  );
  find("fieldset#day-choice").disabled = false;
  dayChoice.onchange = () =>
    dayChoice.selectedIndex ? chooseDay(dayChoice.selectedIndex) : chooseCamera(1);
  cameraChoice.onchange = () =>
    cameraChoice.selectedIndex ? chooseCamera(cameraChoice.selectedIndex) : chooseDay(days.length);

  const asked = new URLSearchParams(location.search);
  const camera = asked.has("camera") ? cameras.indexOf(asked.get("camera") ?? "") + 1 : 0;
  if (camera) chooseCamera(camera);
  else chooseDay(days.findIndex(({ day }) => day === asked.get("day")) + 1 || days.length);
  return null;
}

find("#day-before").onclick = () => chooseDay(dayChoice.selectedIndex - 1);
find("#day-after").onclick = () => chooseDay(dayChoice.selectedIndex + 1);
bindKeys(rows, { arrowdown: () => find(".day-bar", rows).focus() });
new Poller().start(`cases/${caseId}/calendar/`, start);
