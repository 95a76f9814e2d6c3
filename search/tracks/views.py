"""What is read from a finished track: its strip of crops and the views to search."""

from typing import Any

import numpy as np

from indexing.tracking.endings import Ending
from indexing.tracking.packing import evenly
from indexing.tracking.views import clear_views
from search.models import Track, TrackPart

STRIP_CROPS = 18
VIEWS = 6
# Seconds beyond an end at which the tracker gave up, when the person is often still partly seen.
_COMING_AND_GOING = 1.0


def strip(track: Track) -> np.ndarray:
    """Evenly spread steps, not the best ones: they must show where the track goes wrong.

    Both ends of each part are among them, so that a join can be checked by eye.
    """
    steps, parts = track.kept, track.kept_parts
    ends = [part.kept["frame"][at] for part in parts for at in (0, -1)] if parts[1:] else []
    shown = np.unique(steps["frame"].searchsorted(ends))
    shown = shown[evenly(len(shown), STRIP_CROPS)]
    return steps[np.union1d(shown, evenly(len(steps), STRIP_CROPS - len(shown)))]


def best_step(track: Track) -> np.void:
    steps = track.kept
    return steps[clear_views(steps["box"], steps["clarity"], 1)[0]]


def query_views(track: Track) -> list[dict[str, Any]]:
    """What "Search for this person" searches with, the best first."""
    steps = track.kept
    return [place_of(steps[at]) for at in clear_views(steps["box"], steps["clarity"], VIEWS)]


def confidence_of(step: np.void) -> float | None:
    """None if it was placed by hand."""
    return None if np.isnan(step["confidence"]) else float(step["confidence"])


def place_of(step: np.void) -> dict[str, Any]:
    return {name: step[name].tolist() for name in ("frame", "time", "box")}


def own_frames(track: Track, times: np.ndarray) -> list[int]:
    """The first and last frame in which finding the person would be nothing new.

    That is the unbroken run of parts round the best view. What lies between runs is searched.
    """
    runs: list[list[TrackPart]] = []
    for part in track.kept_parts:
        if not runs or part.kept["time"][0] - runs[-1][-1].kept["time"][-1] > 2 * _COMING_AND_GOING:
            runs.append([])
        runs[-1].append(part)
    best = best_step(track)["frame"]
    run = next(run for run in runs if any(best in part.kept["frame"] for part in run))
    endings = run[0].endings[0], run[-1].endings[1]
    before, after = (
        0 if each in (Ending.CUT, Ending.HAND) else _COMING_AND_GOING for each in endings
    )
    start, end = times[run[0].kept["frame"][0]] - before, times[run[-1].kept["frame"][-1]] + after
    # A shorter remnant of the video may hold no sampled frame, and would be reported as a gap.
    first = 0 if start < before else times.searchsorted(start)
    stop = len(times) if times[-1] - end < after else times.searchsorted(end, "right")
    return [int(first), int(stop) - 1]
