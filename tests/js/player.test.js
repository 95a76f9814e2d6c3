import assert from "node:assert/strict";
import { test } from "node:test";
import { EvenRun, momentOf } from "../../static/js/player/clock.js";
import { readPosition } from "../../static/js/player/positions.js";
import { notQuiet } from "../../static/js/player/quiet.js";
import { Governor } from "../../static/js/viewer/governor.js";
import { LatestJob } from "../../static/js/viewer/latest.js";
import { gapAt, keyFrameNear, stepBack } from "../../static/js/viewer/timeline.js";
import { WatchedStretch } from "../../static/js/viewer/watched.js";

test("the nearest key frame lies within the limits", () => {
  const near = (...asked) => keyFrameNear({ key_frames: [0, 50, 100] }, ...asked);
  assert.deepEqual([near(24, 0, 120), near(26, 0, 120), near(119, 0, 120)], [0, 50, 100]);
  assert.deepEqual([near(24, 10, 120), near(24, 10, 40)], [50, 24]);
});

test("only the inside of a gap that is worth passing over is a gap", () => {
  const timeline = JSON.parse('{"gaps": [[1, 1.5], [4, 60]]}');
  const found = [1.2, 4, 5, 60].map((time) => gapAt(timeline, time));
  assert.deepEqual(found, [undefined, undefined, [4, 60], undefined]);
});

test("going backwards prefers key frames, and shows the frames at the edges of a gap", () => {
  const times = Array.from({ length: 40 }, (_, frame) => frame + (frame < 20 ? 0 : 5));
  const timeline = { times, key_frames: [0, 10, 32], gaps: [[20, 25]] };
  const shown = [39];
  for (let time = times[39], frame = 39; time > 0; shown.push(frame))
    ({ time, frame } = stepBack(timeline, frame, time, 8));
  assert.deepEqual(shown, [39, 32, 23, 20, 17, 10, 0, 0]);
});

test("a run ends at a gap or where the clock jumps, and keeps the clock's rate", () => {
  const knots = JSON.parse("[[0, 0, 1], [10, 100, 2]]");
  const video = { corrected: "1970-01-01T01:00:00+01:00", duration: 30, clock_knots: knots };
  const runAt = (time) => new EvenRun(video, { gaps: [[4, 6]] }, time, momentOf(video, time));
  const ends = [0, 7, 10].map(runAt).map(({ from, to }) => `${from} ${to}`);
  assert.deepEqual(ends, ["0 4000", "6000 10000", "100000 140000"]);
  assert.equal(runAt(12).secondsAt(120_000), 20);
});

test("what was not looked at is not quiet", () => {
  const stretches = [20, 0.5, 4].map((start) => ({ start, end: start + 2 }));
  const spans = notQuiet({ stretches, unknown: [[10, 15]] });
  assert.deepEqual(spans.map(String), ["0,7", "9,16", "19,23"]);
});

test("a typed position is within the video", () => {
  const read = ["65", " 1:05.4", "2:01:05"].map((text) => readPosition(text, 9000));
  assert.deepEqual(read, [65, 65.4, 7265]);
  for (const text of ["", "1:5", "1:65", "-1", "1e3", "2:30:01"])
    assert.throws(() => readPosition(text, 9000));
});

test("watched stretches leave out whatever the picture jumped over", () => {
  globalThis.document = new EventTarget();
  const told = [];
  document.addEventListener("watched", ({ detail }) => told.push(`${detail.from}-${detail.to}`));
  const watched = new WatchedStretch();
  const play = (speed, ...times) => {
    for (const time of times) watched.add({ videoId: 1, revision: 0 }, time, speed);
    watched.end();
  };
  play(1, 0, 0.1, 0.5, 3, 3.1);
  play(16, 4, 8, 15, 40);
  play(-2, 9, 8.5, 8);
  assert.deepEqual(told, ["0-0.5", "3-3.1", "4-15", "40-40", "8-9"]);
});

test("playing slows down if footage is left out, but not for a pause, and then recovers", () => {
  const times = Array.from({ length: 400 }, (_, frame) => frame / 10 + (frame < 50 ? 0 : 900));
  const governor = new Governor(times);
  const step = (...asked) => [governor.isTooFast(...asked), governor.limit];
  assert.deepEqual(step(40, 60, 16, 0), [false, Infinity]);
  assert.deepEqual(step(60, 300, 16, 0), [true, 8]);
  assert.deepEqual(step(60, 300, 1, 1000), [false, 8]);
  assert.deepEqual(step(60, 61, 8, 20_000), [false, 16]);
});

test("of the jobs that wait, only the latest is done", async () => {
  const [jobs, done] = [new LatestJob(), []];
  await Promise.all([1, 2, 3].map((number) => jobs.run(async () => done.push(number))));
  await jobs.run(async () => done.push(4));
  assert.deepEqual(done, [1, 3, 4]);
});
