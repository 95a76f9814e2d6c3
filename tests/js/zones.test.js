import assert from "node:assert/strict";
import { test } from "node:test";

import { cornersOf, edgeNear, shifted } from "../../static/js/zones/outline.js";
import { headline, wayOf } from "../../static/js/zones/wording.js";

const SQUARE = cornersOf([10, 10, 40, 40]);

test("an outline stops at the picture's edge with its shape kept", () => {
  assert.deepEqual(
    shifted(SQUARE, [-30, 90], { width: 100, height: 80 }),
    cornersOf([0, 40, 40, 40]),
  );
});

test("a click near an edge, and not near its extension, belongs to it", () => {
  assert.equal(edgeNear(SQUARE, [8, 30], 5), 3);
  assert.equal(edgeNear(SQUARE, [10, 70], 5), -1);
});

test("an empty list is not said of footage that was not looked at", () => {
  const said = (coverage) => headline({ count: 0, coverage }, { shape: "line" });
  assert.equal(said({ sources: 1, seconds: 9, complete: true }), "No crossings found");
  assert.match(said({ sources: 2, seconds: 9, complete: false }), /in the part that was looked at/);
  assert.equal(said({ sources: 1, seconds: 0, complete: false }), "Nothing could be looked at");
  assert.equal(said({ sources: 0, seconds: 0, complete: false }), "No footage from these dates");
});

test("a way is told by the sides of the picture", () => {
  assert.equal(wayOf({ came_from: "top", went_to: "top" }), "Top, and back");
  assert.equal(wayOf({ came_from: "left", went_to: "inside" }), "In from the left");
});
