"""How well the tracker keeps identities, and whether it owns up when it does not.

    python -m tests.benchmarks.tracking SEQUENCE... [--detections] [--no-forest]

A sequence is a folder with video.mp4 and truth.txt, in MOTChallenge text, and for --detections
with detections.txt. A swap is a track that passes from one labelled person to another.
"""

import argparse
import json
import time
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from indexing.boxes import overlaps
from indexing.media.survey import survey_video
from indexing.tracking.chunks import TrackerInput
from indexing.tracking.following import track_everyone
from indexing.tracking.mot_format import read_detections
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.steps import CONFIDENT, track_confidence
from indexing.tracking.trajectories import Trajectory
from indexing.tracking.views import unsure_stretches

ON_PERSON, OFF_PERSON = 0.5, 0.3  # overlaps
LEAST_STAY = 0.4  # seconds on a person, for the track to have been theirs
NEAR = 0.5  # seconds between a swap and an unsure stretch that marks it

Truth = dict[int, tuple[np.ndarray, np.ndarray]]  # by frame: identities and boxes


def read_truth(path: Path) -> Truth:
    rows = np.loadtxt(path, delimiter=",", ndmin=2)
    rows = rows[rows[:, 6] > 0]
    by_frame = {int(frame) - 1: rows[rows[:, 0] == frame] for frame in np.unique(rows[:, 0])}
    return {n: (own[:, 1].astype(int), own[:, 2:6] - (1, 1, 0, 0)) for n, own in by_frame.items()}


def overlaps_along(track: Trajectory, truth: Truth) -> list[dict[int, float]]:
    """For each step, its overlap with each person."""
    steps = []
    for frame, box in zip(track.frames.tolist(), track.boxes, strict=True):
        people, boxes = truth.get(frame, (np.empty(0), np.empty((0, 4))))
        steps.append(dict(zip(people.tolist(), overlaps(box[None], boxes)[0], strict=True)))
    return steps


def idf1(tracks: list[Trajectory], truth: Truth) -> float:
    people = np.concatenate([people for people, _ in truth.values()])
    matches = np.zeros((len(tracks), people.max() + 1))
    for row, track in zip(matches, tracks, strict=True):
        for step in overlaps_along(track, truth):
            row[[person for person, share in step.items() if share >= ON_PERSON]] += 1
    right = matches[linear_sum_assignment(matches, maximize=True)].sum()
    return 2 * right / (len(people) + sum(len(track.frames) for track in tracks))


def swaps(track: Trajectory, truth: Truth) -> list[tuple[float, float]]:
    """When it was last plainly on one person, and first plainly on the next."""
    plain = []
    for moment, step in zip(track.times.tolist(), overlaps_along(track, truth), strict=True):
        near = [person for person, share in step.items() if share >= OFF_PERSON]
        if len(near) == 1 and step[near[0]] >= ON_PERSON:
            plain.append((near[0], moment))
    stays = [list(run) for _, run in groupby(plain, lambda each: each[0])]
    stays = [stay for stay in stays if stay[-1][1] - stay[0][1] >= LEAST_STAY]
    return [(a[-1][1], b[0][1]) for a, b in pairwise(stays) if a[0][0] != b[0][0]]


def judge(tracks: list[Trajectory], truth: Truth) -> dict[str, float]:
    counts = Counter(swaps=0, unmarked=0, confident=0, confident_with_swap=0)
    unsure_seconds = 0.0
    for track in tracks:
        unsure, own = unsure_stretches(track.times, track.confidences), swaps(track, truth)
        is_confident = track_confidence(track.as_steps()) >= CONFIDENT
        counts.update(swaps=len(own), confident=int(is_confident))
        counts["confident_with_swap"] += bool(own) and is_confident
        counts["unmarked"] += sum(
            not any(a - NEAR <= end and start <= b + NEAR for a, b in unsure) for start, end in own
        )
        unsure_seconds += sum(end - start for start, end in unsure)
    seconds = sum(float(np.ptp(track.times)) for track in tracks)
    shares = {"IDF1": idf1(tracks, truth), "unsure": unsure_seconds / max(seconds, 1)}
    return {name: round(float(share), 3) for name, share in shares.items()} | {
        "tracks": len(tracks),
        **counts,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sequences", type=Path, nargs="+")
    parser.add_argument("--detections", action="store_true")
    parser.add_argument("--no-forest", action="store_true")
    options = parser.parse_args()
    for folder in options.sequences:
        survey, given = survey_video(folder / "video.mp4"), None
        if options.detections:
            given = read_detections((folder / "detections.txt").read_bytes(), survey.frame_count)
        started = time.process_time()
        footage = TrackerInput(folder / "video.mp4", survey, given)
        tracks, _ = track_everyone(footage, TrackerParameters(use_forest=not options.no_forest))
        cost = {"cpu_seconds": round(time.process_time() - started, 1)}
        print(folder.name, json.dumps(judge(tracks, read_truth(folder / "truth.txt")) | cost))


if __name__ == "__main__":
    main()
