"""How well `redact` hides bystanders and keeps its subject, and how long it takes.

    python -m tests.benchmarks.redaction SEQUENCE... [--time-only]

A sequence is a folder with video.mp4 and truth.txt, in MOTChallenge text. Each person is the
subject in turn, by their box on the frame where others cover them least. Frames are judged before
encoding. A head is clear if its detail is still there. One that touches the other side is left out.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from indexing.boxes import shared_areas
from indexing.media.survey import survey_video
from search.redaction.films import shown_frames
from search.redaction.obscuring import obscured
from search.redaction.people import people_in
from search.redaction.plans import Plan
from search.redaction.subject import Kept
from search.redaction.watching import watch
from tests.benchmarks.tracking import Truth, read_truth

HIDDEN, CLEAR = 0.98, 0.9  # the shares of heads that a subject must reach
ALIKE = 0.7  # correlation


def clearest(truth: Truth, person: int) -> Kept:
    own = [(frame, boxes, ids == person) for frame, (ids, boxes) in truth.items() if person in ids]
    covered = [shared_areas(b[mine], b[~mine]).sum() / b[mine, 2:].prod() for _, b, mine in own]
    frame, boxes, mine = own[np.argmin(covered + 0.2 * abs(np.linspace(-1, 1, len(own))))]
    return Kept.on_one_frame(frame, boxes[mine][0])


def is_clear(before: np.ndarray, after: np.ndarray, head: np.ndarray) -> bool:
    left, top, across, down = np.rint(head).astype(int)
    details = []
    for grey in before, after:
        crop = grey[top : top + down, left : left + across].astype("f4")
        small = cv2.resize(crop, (16, 16), interpolation=cv2.INTER_AREA)
        details.append((small - cv2.GaussianBlur(small, (0, 0), 1.5)).ravel())
    return bool(details[1].std() > 0.01 and np.corrcoef(details)[0, 1] > ALIKE)


def judge(video: Path, truth: Truth) -> dict[str, object]:
    survey = survey_video(video)
    frames, size = range(survey.frame_count), (survey.width, survey.height)
    evidence = watch(video, survey, frames, lambda _frame: None)
    plans = {
        person: Plan(
            frames, size, people_in(evidence, clearest(truth, person).within(frames, size))
        )
        for person in np.unique(np.concatenate([ids for ids, _ in truth.values()])).tolist()
    }
    heads = {person: np.zeros((2, 2)) for person in plans}  # by whether theirs, and whether clear
    for frame, pixels in shown_frames(video, survey, frames, None):
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        ids, boxes = truth.get(frame, (np.empty(0), np.empty((0, 4))))
        tops = boxes * (1, 1, 0.6, 0.2) + np.outer(boxes[:, 2], (0.2, 0, 0, 0))
        is_inside = (tops.min(axis=1) >= 0) & (boxes[:, 0] + boxes[:, 2] <= survey.width)
        for person, plan in plans.items():
            after, own = obscured(grey, plan, frame), ids == person
            touches = ((shared_areas(tops, boxes) > 0) & (own[:, None] != own)).any(axis=1)
            for at in np.flatnonzero(is_inside & ~touches):
                heads[person][int(own[at]), int(is_clear(grey, after, tops[at]))] += 1
    short = {}
    for person, counts in heads.items():
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
        hidden, clear = 1 - shares[0, 1], 1 - shares[1, 0]
        if hidden < HIDDEN or clear < CLEAR:
            short[person] = (
                "undecided" if plans[person].is_undecided else f"{hidden:.3f} {clear:.3f}"
            )
    return {"subjects": len(plans), "good": len(plans) - len(short), "short": short}


def timed(video: Path, kept: Kept) -> dict[str, object]:
    """The whole command, on an empty data folder."""
    with tempfile.TemporaryDirectory() as folder:
        box = ",".join(map(str, kept.rows[0, 1:]))
        options = [f"--frame={kept.frame}", f"--keep={box}", f"--out={folder}/redacted.mp4"]
        command = [sys.executable, "manage.py", "redact", str(video), *options]
        started, cpu = time.monotonic(), sum(os.times()[2:4])
        environment = os.environ | {"HOUGHSITE_DATA_DIR": folder}
        subprocess.run(command, env=environment, check=True, capture_output=True)
    seconds = {
        "seconds": time.monotonic() - started,
        "cpu_seconds": sum(os.times()[2:4]) - cpu,
        "footage_seconds": survey_video(video).duration,
    }
    return {name: round(value, 1) for name, value in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sequences", type=Path, nargs="+")
    parser.add_argument("--time-only", action="store_true")
    options = parser.parse_args()
    for folder in options.sequences:
        video, truth = folder / "video.mp4", read_truth(folder / "truth.txt")
        figures = timed(video, clearest(truth, truth[min(truth)][0][0]))
        print(folder.name, json.dumps(figures | ({} if options.time_only else judge(video, truth))))


if __name__ == "__main__":
    main()
