import assert from "node:assert/strict";
import { test } from "node:test";
import { Axis } from "../../static/js/results/axis.js";
import { union } from "../../static/js/shared/spans.js";
import { seeded } from "./random.js";

test("spans that touch become one", () => {
  assert.deepEqual(
    union([
      [5, 6],
      [0, 3],
      [1, 2],
      [3, 4],
    ]),
    [
      [0, 4],
      [5, 6],
    ],
  );
});

test("a gap of days takes less room than a minute of footage", () => {
  const [first, second] = new Axis(
    [
      [0, 60e3],
      [3e8, 3e8 + 60e3],
    ],
    1,
  ).stretches;
  assert.ok(second.left - first.right < (first.right - first.left) / 10);
});

test("the scale keeps order and can be read back", () => {
  const random = seeded(5);
  for (const length of [1, 2, 3, 20, 10_000]) {
    let now = 1.7e12;
    const starts = Array.from({ length }, () => (now += 1000 * Math.round(10 ** (6 * random()))));
    const spans = starts.map((start) => [start, start + [0, 4e3, 3.6e6][Math.floor(3 * random())]]);
    const axis = new Axis(spans, 1);
    let before = -Number.MIN_VALUE;
    for (const start of starts) {
      const place = axis.placeOf(start);
      assert.ok(before < place && place <= 1);
      assert.ok(Math.abs(axis.timeAt(place) - start) < 1);
      before = place;
    }
  }
});
