/** One camera's day as a bar, with a cursor that the pointer and the keys move. */

import { find, say, slotsOf } from "../shared/dom.js";
import { clockTime, count, duration, joined, wallClock } from "../shared/format.js";
import { activityFrom, gapsOf, lengthOf, PERIOD, periodAt, spanAt } from "./day-places.js";

/** @import { CameraDay } from "#api" */

const HOUR = 3600;
/** However brief footage is, it is drawn this many seconds wide, or it could not be seen. */
const THINNEST = 200;
/** So many visits in a period fill the bar's height. */
const CROWD = 30;

/** @param {number[][]} boxes Each a start, an end, and a height from 0 to 1. */
function outline(boxes) {
  const box = (/** @type {number[]} */ [start, end, height = 1]) =>
    `M${start} 1v${-height}h${Math.max(end - start, THINNEST)}V1z`;
  return boxes.map(box).join("");
}

/**
 * @param {HTMLElement} bar
 * @param {CameraDay} day
 */
function draw(bar, day) {
  const active = day.activity.map(({ start, first, people, vehicles }) => {
    const [from, to] = spanAt(day.recorded, first) ?? [first, first];
    const crowding = Math.min(Math.log(people + vehicles) / Math.log(CROWD), 1);
    return [Math.max(start, from), Math.min(start + PERIOD, to), 0.3 + 0.6 * crowding];
  });
  const stills = day.stills.map(({ first }) => [first, first, 0.6]);
  find("svg", bar).setAttribute("viewBox", `0 0 ${lengthOf(day)} 1`);
  const layers = { recorded: day.recorded, unknown: day.unknown, active, still: stills };
  for (const [name, boxes] of Object.entries(layers)) {
    find(`.${name}-time`, bar).setAttribute("d", outline(boxes));
  }
}

/**
 * @param {HTMLElement} hours
 * @param {CameraDay} day Its hours are found by looking, as one may be skipped or come twice.
 */
function labelHours(hours, day) {
  const labels = [];
  for (let second = 0; second < lengthOf(day); second += HOUR / 2) {
    const [hour, minute] = wallClock(Date.parse(day.start) + second * 1000).time.split(":");
    if (minute !== "00") continue;
    const label = Object.assign(document.createElement("span"), { textContent: hour });
    label.style.left = `${(100 * second) / lengthOf(day)}%`;
    labels.push(label);
  }
  hours.replaceChildren(...labels);
}

/** @param {{people: number, vehicles: number}} counts */
function wordVisits({ people, vehicles }) {
  return joined(
    people && count(people, "person", "people"),
    vehicles && count(vehicles, "vehicle"),
  );
}

/** @param {CameraDay} day */
function wordActivity(day) {
  const unknown = day.unknown.reduce((sum, [start, end]) => sum + end - start, 0);
  if (unknown && unknown >= day.seconds - 0.01) return "Activity not known";
  const doubt = unknown && `${duration(unknown)} not known`;
  return joined(doubt, wordVisits(day)) || (day.seconds ? "No activity" : "");
}

/**
 * @param {CameraDay} day
 * @param {number} second
 */
function wordMoment(day, second) {
  const [active, stills] = [periodAt(day.activity, second), periodAt(day.stills, second)];
  const isUnknown = spanAt(day.unknown, second);
  const gap = spanAt(gapsOf(day), second);
  const times = gap?.map((edge) => wallClock(Date.parse(day.start) + edge * 1000).time);
  const what = spanAt(day.recorded, second)
    ? joined(
        active && `${wordVisits(active)} in these 10 min`,
        isUnknown ? "Activity not known" : !active && "No activity",
      )
    : times && `Gap from ${times.join(" to ")}`;
  const found = joined(what, stills && count(stills.count, "still"));
  return joined(clockTime(day.start, second), found || "Nothing recorded");
}

/**
 * @param {HTMLElement} row
 * @param {CameraDay} day
 * @param {object} options
 * @param {string} options.name
 * @param {string} options.link Where its name leads.
 * @param {boolean} options.hasAxis Whether the hours are written above it.
 * @param {(second: number) => void} options.open
 */
export function fillDayRow(row, day, { name, link, hasAxis, open }) {
  const slots = slotsOf(row, { name: "a" });
  const { bar } = slots;
  const length = lengthOf(day);
  const stills = day.stills.reduce((sum, period) => sum + period.count, 0);
  const gaps = gapsOf(day).length;
  const amount = joined(
    day.seconds && duration(day.seconds),
    gaps && count(gaps, "gap"),
    stills && count(stills, "still"),
  );
  say(slots.name, (slots.name.title = name));
  slots.name.href = link;
  say(slots.amount, (slots.amount.title = amount || "Nothing recorded"));
  say(slots.activity, (slots.activity.title = wordActivity(day)));
  slots.axis.hidden = !hasAxis;
  say(slots.length, length === 24 * HOUR ? "" : `A day of ${duration(length)}`);
  if (hasAxis) labelHours(slots.hours, day);
  draw(bar, day);

  const cursor = () => Number(bar.ariaValueNow);
  /** @param {number} second */
  const moveTo = (second) => {
    bar.ariaValueNow = String(Math.max(0, Math.min(second, length - 1)));
    bar.ariaValueText = wordMoment(day, cursor());
    slots.cursor.style.left = `${(100 * cursor()) / length}%`;
    say(find("#pointed"), joined(name, bar.ariaValueText));
  };
  /** @param {MouseEvent} event */
  const pointAt = ({ clientX }) => {
    const { left, width } = bar.getBoundingClientRect();
    moveTo(Math.round((length * (clientX - left)) / width / 60) * 60);
  };
  /** @param {Element | null} other */
  const passTo = (other) => {
    if (!other) return;
    const next = slotsOf(other).bar;
    next.ariaValueNow = bar.ariaValueNow;
    next.focus();
  };

  bar.ariaLabel = joined(name, slots.amount.title, slots.activity.title);
  bar.ariaValueMax = String(length);
  bar.ariaValueNow ??= String(day.recorded[0]?.[0] ?? day.stills[0]?.first ?? 0);
  if (bar.matches(":focus")) moveTo(cursor());
  bar.onfocus = () => moveTo(cursor());
  bar.onpointermove = pointAt;
  bar.onclick = (event) => {
    pointAt(event);
    open(cursor());
  };
  bar.onkeydown = (event) => {
    const step = event.shiftKey ? HOUR : PERIOD;
    /** @type {Record<string, () => void>} */
    const actions = {
      arrowleft: () => moveTo((Math.ceil(cursor() / step) - 1) * step),
      arrowright: () => moveTo((Math.floor(cursor() / step) + 1) * step),
      home: () => moveTo(0),
      end: () => moveTo(length - PERIOD),
      p: () => moveTo(activityFrom(day, cursor(), -1)),
      n: () => moveTo(activityFrom(day, cursor(), 1)),
      arrowup: () => passTo(row.previousElementSibling),
      arrowdown: () => passTo(row.nextElementSibling),
      enter: () => open(cursor()),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}
