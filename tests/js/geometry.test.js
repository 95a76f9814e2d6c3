import assert from "node:assert/strict";
import { test } from "node:test";
import { clipped, moved, overlap, pointedAt, resized } from "../../static/js/viewer/geometry.js";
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

test("a box overlaps itself wholly, and any other by the same share either way", () => {
  assert.equal(overlap([0, 0, 10, 10], [0, 0, 10, 10]), 1);
  assert.equal(overlap([0, 0, 10, 10], [0, 5, 10, 15]), 0.25);
  assert.equal(overlap([0, 5, 10, 15], [0, 0, 10, 10]), 0.25);
  assert.equal(overlap([0, 0, 10, 10], [20, 20, 10, 10]), 0);
});

test("each of two people who overlap can be pointed at, even in front of a bus", () => {
  const [bus, left, right] = [
    [0, 0, 400, 200],
    [100, 80, 40, 100],
    [115, 80, 40, 100],
  ].map((box) => ({ box }));
  const points = [
    [120, 130],
    [135, 130],
    [300, 50],
    [500, 50],
  ];
  assert.deepEqual(
    points.map(([x, y]) => pointedAt([bus, left, right], { x, y })),
    [left, right, bus, undefined],
  );
});
