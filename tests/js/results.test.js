import assert from "node:assert/strict";
import { test } from "node:test";
import { Axis } from "../../static/js/results/axis.js";
import { dayLabels } from "../../static/js/results/days.js";
import { excludedPlaces, gatherMarks, layOutLanes } from "../../static/js/results/lanes.js";
import { byStrength, byTime, isStrong } from "../../static/js/results/order.js";
import { strengthOf, verdict, verdictDetail } from "../../static/js/results/wording.js";
import { wallClock } from "../../static/js/shared/format.js";
import { seeded } from "./random.js";

const likely = { strength: "likely", verdict: "" };
const possible = { strength: "possible", verdict: "" };

function search(changes) {
  return { status: "done", hits: [], coverage: { total: 1, searched: 1, partial: 0 }, ...changes };
}

test("only a finished search of some footage says that nothing was found", () => {
  const headlines = [
    {},
    { status: "running" },
    { status: "failed" },
    { status: "failed", cancelled: true },
    { coverage: { total: 1, searched: 0, partial: 0 } },
    { removed_hits: 1 },
    { hits: [{ ...likely, verdict: "rejected" }] },
    { hits: [{ ...likely, verdict: "confirmed" }, likely, possible] },
  ].map((changes) => verdict(search(changes))[0]);
  assert.deepEqual(headlines, [
    "Nothing likely was found in the footage searched",
    "Searching…",
    "The search failed",
    "The search was cancelled",
    "No footage was searched",
    "No likely sighting remains",
    "Every likely sighting was rejected",
    "1 confirmed and 1 more likely sighting",
  ]);
});

test("the detail passes on the coverage's caveat", () => {
  const coverage = { total: 2, searched: 1, partial: 0, caveat: "Some was not searched." };
  const detail = verdictDetail(search({ coverage, hits: [possible] }));
  assert.equal(detail, "1 possible sighting to check by eye. Some was not searched.");
});

test("a score is rounded as its exhibit rounds it", () => {
  assert.deepEqual(strengthOf({ ...likely, score: 0.945 }), ["Likely 0.95", "good"]);
});

test("a verdict counts for more than a strength", () => {
  const hits = [
    likely,
    possible,
    { ...likely, verdict: "disputed" },
    { ...possible, verdict: "confirmed" },
  ];
  assert.deepEqual(hits.map(isStrong), [true, false, false, true]);
  assert.deepEqual(byStrength(hits), [hits[0], hits[2], hits[1], hits[3]]);
});

test("times are ordered across zones, with the undated last", () => {
  const hits = [
    { recorded: "2024-03-01T17:00:00+05:30" },
    { recorded: "2024-03-01T12:00:00Z" },
    { recorded: null, video: 1, frame: 9 },
    { recorded: null, video: 2, frame: 0 },
  ];
  assert.deepEqual([...hits].reverse().sort(byTime), hits);
});

const day = { state: "searched", start: "2024-03-01T00:00:00Z", end: "2024-03-02T00:00:00Z" };

test("cameras that saw something come first, and the undated lie beyond the footage", () => {
  const footage = ["Cam 10", "Cam 2", "Yard"].map((camera) => ({ ...day, camera }));
  const hits = [{ ...likely, camera: "Yard", recorded: null }];
  const { axis, lanes } = layOutLanes(footage, hits, null);
  assert.deepEqual(
    lanes.map(({ camera }) => camera),
    ["Yard", "Cam 2", "Cam 10"],
  );
  assert.ok(lanes[0].marks[0].place > axis.stretches[0].right);
});

test("hours that run past midnight leave out the day, in the search's zone", () => {
  const { axis } = layOutLanes([{ ...day, camera: "" }], [], null);
  const filters = { exclude: [], day_from: "19:00", day_to: "07:00" };
  const places = excludedPlaces({ filters, cases: [{}], time_zone: "Europe/Oslo" }, axis);
  assert.deepEqual(places, [[0.25, 0.75]]);
});

test("weak hits alone do not read as no match", () => {
  const onlyWeak = search({ hits: [{ ...possible, weak: true }] });
  assert.equal(verdict(onlyWeak)[0], "Nothing likely was found, only 1 weaker match");
  assert.equal(verdictDetail(onlyWeak), "1 weaker match to check by eye.");
});

test("every moment of footage lies under a label that names its day", () => {
  const random = seeded(5);
  const [zone, march] = ["Europe/London", Date.parse("2024-03-20T00:00:00Z")];
  for (let round = 0; round < 30; round++) {
    const spans = Array.from({ length: 1 + (round % 15) }, () => {
      const start = march + Math.floor(random() * 10 * 86_400) * 1000;
      return [start, start + Math.ceil(random() ** 4 * 86_400) * 1000];
    });
    const axis = new Axis(spans, 1);
    const labels = dayLabels(axis, 0.05, zone);
    for (const moment of spans.flatMap(([start, end]) => [start + 1, end - 1])) {
      const place = axis.placeOf(moment);
      const { text, left, right } = labels.find((it) => it.left <= place && place <= it.right);
      const [, first, last = first] = text.match(/^(\d+)(?:–(\d+))? Mar/);
      const day = Number(wallClock(moment, zone).date.slice(-2));
      assert.ok(first <= day && day <= last, `${day} lies under ${text}`);
      assert.ok(right - left > 0.03);
    }
  }
});

test("marks too near to tell apart share a dot", () => {
  const marks = [0.5, 0.1, 0.11, 0.119, 0.125].map((place) => ({ place, hit: place }));
  const groups = gatherMarks(marks, 0.02).map(({ hits }) => hits);
  assert.deepEqual(groups, [[0.1, 0.11, 0.119], [0.125], [0.5]]);
});
