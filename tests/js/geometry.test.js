import assert from "node:assert/strict";
import { test } from "node:test";
import { clipped, moved, resized } from "../../static/js/viewer/geometry.js";
import { seeded } from "./random.js";

const SIZE = { width: 64, height: 48 };

test("an edge dragged past its opposite turns the box inside out", () => {
  assert.deepEqual(resized([10, 10, 20, 20], "se", -25, 5, SIZE), [5, 10, 5, 25]);
});

test("a box is cut to the picture, or is none", () => {
  assert.deepEqual(clipped([-5, 40, 20, 20], SIZE), [0, 40, 15, 8]);
  assert.equal(clipped([64, 0, 5, 5], SIZE), null);
  assert.equal(clipped([Number.NaN, 0, 5, 5], SIZE), null);
});

test("any drag leaves whole pixels inside the picture, and a move keeps the size", () => {
  const random = seeded(1);
  let box = [10, 10, 20, 20];
  for (let turn = 0; turn < 2000; turn++) {
    const [dx, dy] = [100 * random() - 50, 100 * random() - 50];
    const edges = ["", "n", "e", "s", "w", "ne", "sw"][Math.floor(7 * random())];
    const next = edges ? resized(box, edges, dx, dy, SIZE) : moved(box, dx, dy, SIZE);
    if (!edges) assert.deepEqual(next.slice(2), box.slice(2));
    box = next;
    assert.ok(box.every((part) => Number.isInteger(part) && part >= 0));
    assert.ok(box[0] + box[2] <= SIZE.width && box[1] + box[3] <= SIZE.height);
  }
});
