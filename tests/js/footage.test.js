import assert from "node:assert/strict";
import { test } from "node:test";
import { lossOf, shapeName, whyStopped } from "../../static/js/shared/condition.js";
import { correctedTime } from "../../static/js/shared/recording.js";
import { visitsState } from "../../static/js/shared/visits.js";
import { extentOf, isUnsure, stateOf } from "../../static/js/tracks/wording.js";

test("a shape is named by its smallest whole sides", () => {
  assert.deepEqual([16 / 9, 4 / 3, 1, Math.PI].map(shapeName), ["16:9", "4:3", "1:1", "3.142:1"]);
});

test("losses are added up", () => {
  assert.equal(lossOf({ lost: [] }), "");
  assert.equal(
    lossOf({
      lost: [
        [1, 2],
        [10, 14.85],
      ],
    }),
    "5.9 s lost",
  );
});

test("a failure says what searches then cover", () => {
  const failed = { status: "failed", error: "It broke." };
  assert.match(whyStopped(failed), /^It broke\. It is kept/);
  assert.match(whyStopped({ ...failed, width: 640 }), /only what was finished/);
  assert.match(whyStopped({ ...failed, width: 640, indexed: true }), /the earlier index/);
});

test("a corrected time is given in the case's zone, with its correction", () => {
  const video = { corrected: "2024-03-01T12:00:00Z", correction: -65, time_zone: "Europe/Oslo" };
  assert.equal(correctedTime(video), "1 Mar 2024, 13:00:00 (−1 min 5 s)");
});

test("a track has figures only once it is done", () => {
  const waiting = { status: "queued", time: 2, start: null, end: null, confidence: null };
  const done = { status: "done", start: 0.03, end: 5.88, confidence: 0.945 };
  assert.deepEqual([extentOf(waiting), stateOf(waiting)[0]], ["From 0:02.0", "Queued"]);
  assert.deepEqual(
    [extentOf(done), stateOf(done)[0]],
    ["0:00.0 to 0:05.8 · 5.9 s", "Confidence 0.95"],
  );
});

test("a doubt about a track's first step alone is shown", () => {
  assert.deepEqual(
    [0, 0.1].map((time) => isUnsure({ unsure: [[0, 0]] }, time)),
    [true, false],
  );
});

test("no confidence is shown beside a doubt, or for what a member added", () => {
  const done = { status: "done", confidence: 0.94, unsure_seconds: 0, addition_count: 0 };
  assert.deepEqual(
    [{}, { unsure_seconds: 0.7, addition_count: 1 }, { addition_count: 1 }].map((changes) =>
      stateOf({ ...done, ...changes }),
    ),
    [
      ["Confidence 0.94", "good"],
      ["Unsure for 0.7 s", "warning"],
      ["Added to by hand", ""],
    ],
  );
});

test("only a finished index says that nobody was found", () => {
  const states = [
    { visits_status: "ready", visit_count: 0 },
    { visits_status: "ready", visit_count: 3 },
    { visits_status: "ready", visit_count: 0, visits_incomplete: true },
    { visits_status: "queued" },
    { visits_status: "indexing", visits_progress: 0.999 },
    { visits_status: "failed" },
    { visits_status: "failed", visits_cancelled: true },
  ].map((video) => visitsState(video)[0]);
  assert.deepEqual(states, [
    "None found",
    "3 visits",
    "Partly indexed",
    "Queued",
    "Indexing 99%",
    "Failed",
    "Cancelled",
  ]);
});
