"""The review screen must show the very paint that the export will have."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from search.redaction.obscuring import GREY, obscured
from search.redaction.plans import Basis, Plan, PlannedPerson

STROKES = Path(__file__).parents[3] / "static/js/redaction/strokes.js"
SCRIPT = f"""
import {{ readFileSync }} from "node:fs";
import {{ strokesOn }} from {json.dumps(STROKES.as_uri())};
const [plan, edits, frames] = JSON.parse(readFileSync(0));
console.log(JSON.stringify(frames.map((frame) => strokesOn(plan, edits, frame))));
"""


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed.")
def test_the_screen_paints_what_the_export_does():
    rng, frames = np.random.default_rng(0), range(30)
    boxes = rng.uniform([0, 0, 10, 20], [150, 80, 60, 120], (12, len(frames), 4))
    people = tuple(
        PlannedPerson(n, np.c_[frames, own], [Basis.PERSON, *Basis][n % 5], n < 1, hidden=n >= 1)
        for n, own in enumerate(boxes)
    )
    plan = Plan.from_json(Plan(frames, (200, 200), people).as_json())
    drawn = {"first_frame": 3, "last_frame": 25, "keys": [[5, 0, 0, 9, 9], [21, 91, 50, 20, 30]]}
    edits = {"hidden": [], "revealed": [4, 5, 7], "drawn": [drawn]}
    given = json.dumps([plan.as_json(), edits, list(frames)])
    command = ["node", "--input-type=module", "-e", SCRIPT]
    answer = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    for frame, strokes in enumerate(json.loads(answer.stdout)):
        shown = np.zeros((200, 200), np.uint8)
        for own, is_painted in strokes:
            for x, y, width, height in own:
                left, top = np.floor([x, y]).clip(0).astype(int)
                right, bottom = np.ceil([x + width, y + height]).astype(int)
                shown[top:bottom, left:right] = GREY * is_painted
        assert np.array_equal(shown, obscured(np.zeros_like(shown), plan.edited(edits), frame))
