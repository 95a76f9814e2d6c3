import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as format from "../../static/js/shared/format.js";

// tests/search/test_wording.py holds the exhibits to the same table.
const CASES = JSON.parse(readFileSync(new URL("../wording.json", import.meta.url)));
const WRITERS = {
  ...format,
  clock_error: format.clockError,
  clock: (moment, zone) => Object.values(format.wallClock(moment, zone)).join(" "),
};

for (const [name, rows] of Object.entries(CASES)) {
  test(`${name} is written as the table has it`, () => {
    const given = rows.map((row) => row.slice(0, -1));
    assert.deepEqual(
      given.map((row) => [...row, WRITERS[name](...row)]),
      rows,
    );
  });
}

test("only a time that the clocks showed twice has an offset", () => {
  const at = (hours) => format.clockTime("2026-10-24T23:30:00Z", hours * 3600, "Europe/London");
  assert.deepEqual([0, 1, 2, 3].map(at), [
    "25 Oct 2026, 00:30:00",
    "25 Oct 2026, 01:30:00+01:00",
    "25 Oct 2026, 01:30:00+00:00",
    "25 Oct 2026, 02:30:00",
  ]);
});

test("a correction has a sign", () => {
  assert.deepEqual([3620, -0.5].map(format.offset), ["+1 h 20 s", "−0.5 s"]);
});

test("a file's size has three figures", () => {
  const sizes = [0, 999, 1234, 999_999, 16e6, 2.5e12].map(format.fileSize);
  assert.deepEqual(sizes, ["0 B", "999 B", "1.23 kB", "1 MB", "16 MB", "2500 GB"]);
});
