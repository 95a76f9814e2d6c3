/** The viewing report: every camera's totals, or one camera's with its stretches. */

import { API, attempt, framePage, get, ROOT } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import {
  cameraName,
  clockTime,
  count,
  duration,
  joined,
  position,
  wallClock,
} from "../shared/format.js";
import { MomentField } from "../shared/moment.js";
import { PagedList } from "../shared/paged-list.js";
import "../shared/shortcuts.js";
import { viewingOutbox } from "./log.js";

/** @import { CameraViewing, FootageAmount, ReportStretch, Viewer } from "#api" */

const STATES = { watched: "Watched", searched: "Only searched", untouched: "Untouched" };

const path = /** @type {const} */ (`cases/${document.body.dataset.case}/viewing/`);
const asked = new URLSearchParams(location.search);
const form = find("#report-times");
const from = new MomentField(form, "from");
const to = new MomentField(form, "to", { endsRange: true });

/** @param {Record<string, ?string>} changes To this page's filter. Null removes a parameter. */
function filterWith(changes = {}) {
  const kept = ["case", "camera", "from", "to"].map((name) => [name, asked.get(name)]);
  const wanted = Object.entries({ ...Object.fromEntries(kept), ...changes });
  return new URLSearchParams(
    wanted.filter(([, value]) => value !== null).map(([a, b]) => [a, `${b}`]),
  );
}

/** @param {FootageAmount} amount */
function wordAmount({ seconds, stills }) {
  return joined(seconds && duration(seconds), stills && count(stills, "still"));
}

/** @param {(Viewer & {seconds?: number})[]} viewers A line for each member, with their speeds. */
function wordViewers(viewers) {
  /** @type {Map<string, string[]>} */
  const speeds = new Map();
  for (const { name, speed, deleted, seconds } of viewers) {
    const who = deleted ? `${name} (deleted)` : name;
    const words = [
      `${Math.abs(speed)}×`,
      speed < 0 && "backwards",
      seconds && `(${duration(seconds)})`,
    ];
    speeds.set(who, [...(speeds.get(who) ?? []), words.filter(Boolean).join(" ")]);
  }
  return [...speeds].map(([who, own]) => `${who} at ${own.join(", ")}`).join("\n");
}

/** @param {CameraViewing[]} cameras */
function showTotals(cameras) {
  const items = cameras.map((each) => ({ ...each, id: each.camera }));
  showList(find("#totals"), items, "#camera-totals", (row, totals) => {
    const slots = slotsOf(row, { camera: "a" });
    const { camera, watched, searched, untouched, viewers, unread_files: unread } = totals;
    say(slots.camera, cameraName(camera));
    slots.camera.href = `?${filterWith({ camera })}`;
    say(slots.watched, wordAmount(watched) || "None");
    say(slots.searched, wordAmount(searched) || "None");
    const files = unread && `${count(unread, "file")} not read`;
    say(slots.untouched, joined(wordAmount(untouched), files) || "None");
    say(slots.viewers, wordViewers(viewers));
    for (const [state, { seconds, stills }] of Object.entries({ watched, searched, untouched })) {
      const share = find(`.${state}`, slots.shares);
      share.style.flex = String(1000 * (seconds + stills));
      share.hidden = !seconds && !stills;
    }
  });
  find("#no-stretches").hidden = cameras.length > 0;
}

/** @param {ReportStretch} stretch */
function wordTimes({ start, end }) {
  if (!start.time) {
    const places = [start.seconds, end.seconds].filter((each) => each !== null);
    return joined("No time", places.map((each) => position(each)).join(" to "));
  }
  if (!end.time) return `In the file that starts ${clockTime(start.time)}`;
  const isOneDay = wallClock(start.time).date === wallClock(end.time).date;
  const until = clockTime(end.time);
  return `${clockTime(start.time)} to ${isOneDay ? until.split(", ")[1] : until}`;
}

/** @param {ReportStretch[]} stretches */
function showStretches(stretches) {
  const items = stretches.map((each, id) => ({ ...each, id }));
  showList(find("#stretches tbody"), items, "#stretch", (row, stretch) => {
    const slots = slotsOf(row, { when: "a" });
    const { start, state, files, viewers, note } = stretch;
    say(slots.when, wordTimes(stretch));
    slots.when.href =
      start.frame === null
        ? `${ROOT}videos/${start.video}/?t=${(start.seconds ?? 0).toFixed(3)}`
        : framePage({ ...start, box: null });
    say(slots.length, wordAmount(stretch) || "Not known");
    slots.swatch.className = `swatch ${state}`;
    say(slots.state, STATES[state]);
    say(slots.viewers, wordViewers(viewers) || note);
    say(
      slots.file,
      files > 1 ? `${start.name} and ${count(files - 1, "more", "more")}` : start.name,
    );
  });
  find("#no-stretches").hidden = stretches.length > 0;
  return null;
}

function offerStretches() {
  const list = new PagedList(`${path}stretches/`, showStretches);
  const state = find("select", find("#stretches"));
  state.value = asked.get("state") ?? "";
  state.onchange = () => list.change({ state: state.value, page: "" });
  find("#stretches").hidden = find("#all-cameras").hidden = false;
  find("a#all-cameras").href = `?${filterWith({ camera: null })}`;
  list.refresh();
}

from.restore(asked.get("from"));
to.restore(asked.get("to"));
to.followDateOf(from);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  location.assign(`?${filterWith({ from: from.read() || null, to: to.read() || null })}`);
});
find("a#export-report").href = `${API}${path}csv/?${filterWith()}`;

attempt(async () => {
  // Or the report would lack what was played just before this page was opened.
  await viewingOutbox.flush().catch(() => (find("#unsent").hidden = false));
  if (asked.has("camera")) offerStretches();
  showTotals(await get(`${path}?${filterWith()}`));
});
