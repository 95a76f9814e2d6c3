"""What is read from a finished track: its doubts, its strip of crops, and the views to search."""

from typing import Any

import numpy as np

from indexing.tracking.endings import Ending
from indexing.tracking.views import clear_views, unsure_stretches
from search.models import Track

STRIP_CROPS = 18
VIEWS = 6
# Seconds beyond an end at which the tracker gave up, when the person is often still partly seen.
_COMING_AND_GOING = 1.0


def unsure(track: Track) -> list[tuple[float, float]]:
    steps = track.kept
    return unsure_stretches(steps["time"], steps["confidence"]) if len(steps) else []


def strip(track: Track) -> np.ndarray:
    """Evenly spread steps, not the best ones: they must show where the track goes wrong."""
    steps = track.kept
    return steps[np.linspace(0, len(steps) - 1, min(STRIP_CROPS, len(steps))).round().astype(int)]


def best_step(track: Track) -> np.void:
    steps = track.kept
    return steps[clear_views(steps["box"], steps["clarity"], 1)[0]]


def query_views(track: Track) -> list[dict[str, Any]]:
    """What "Search for this person" searches with, the best first."""
    steps = track.kept
    return [place_of(steps[at]) for at in clear_views(steps["box"], steps["clarity"], VIEWS)]


def place_of(step: np.void) -> dict[str, Any]:
    return {name: step[name].tolist() for name in ("frame", "time", "box")}


def own_frames(track: Track, times: np.ndarray) -> list[int]:
    """The first and last frame in which finding the person would be nothing new."""
    before, after = (0 if ending == Ending.CUT else _COMING_AND_GOING for ending in track.endings)
    first, last = track.kept["frame"][[0, -1]]
    start, end = times[first] - before, times[last] + after
    # A shorter remnant of the video may hold no sampled frame, and would be reported as a gap.
    first = 0 if start < before else times.searchsorted(start)
    stop = len(times) if times[-1] - end < after else times.searchsorted(end, "right")
    return [int(first), int(stop) - 1]
