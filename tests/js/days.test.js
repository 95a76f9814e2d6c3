import assert from "node:assert/strict";
import { test } from "node:test";

import { activityFrom, footageNear, gapsOf } from "../../static/js/library/day-places.js";
import { joinPlayed } from "../../static/js/viewing/played.js";

const day = {
  recorded: [
    [100, 130],
    [3600, 7200],
  ],
  unknown: [[6000, 7200]],
  activity: [{ first: 110 }, { first: 4000 }],
  stills: [{ first: 20_000, video: 7, frame: 3 }],
};

test("a click that misses takes the nearest footage, with some of it left to play", () => {
  const firsts = [0, 120, 200, 3000, 7300, 19_000].map((at) => footageNear(day, at).first);
  assert.deepEqual(firsts, [100, 120, 100, 3600, 6600, 20_000]);
  assert.equal(footageNear(day, 19_000).video, 7);
  assert.equal(footageNear({ recorded: [], stills: [] }, 5), undefined);
  assert.deepEqual(gapsOf(day), [[130, 3600]]);
});

test("moving to the next activity stops at what is not known", () => {
  const stops = [0, 110, 4000, 6000, 20_000].map((at) => activityFrom(day, at, 1));
  assert.deepEqual(stops, [110, 4000, 6000, 20_000, 20_000]);
  assert.equal(activityFrom(day, 6000, -1), 4000);
});

test("played stretches are joined only where they touch at one speed", () => {
  const played = ["1 2 1", "2 3 4", "0 1 1", "5 5 1"].map((row) => row.split(" ").map(Number));
  assert.deepEqual(joinPlayed(played).map(String), ["0,2,1", "5,5,1", "2,3,4"]);
});
