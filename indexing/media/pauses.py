"""Telling a recorder's pauses, in which there is no footage, from a slow frame rate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_SHORTEST_PAUSE = 1.0  # seconds
_LONGEST_FRAME = 120.0  # seconds. Frames that are farther apart are moments, however regular.
_STEADY_STEPS = 3  # so many like steps in a row are a frame rate
_JITTER = 1.5  # the longest of them over the shortest
_DROPPED = 2.5  # frame intervals. A shorter step has only dropped a frame.


class Pacing(NamedTuple):
    pauses: list[tuple[float, float]]  # start and end, in seconds from the first frame
    slowest_interval: float  # seconds between frames, at the slowest rate that is kept up


def find_pacing(
    times: np.ndarray, duration: float, missing: Sequence[Sequence[float]] = ()
) -> Pacing:
    """A pause is a step far longer than the steady ones on either side, unless damage made it."""
    steps = np.diff(times, append=duration)
    steady = np.flatnonzero(_is_steady(steps))
    long = np.flatnonzero(steps > _SHORTEST_PAUSE)
    if len(steady):
        slowest = steps[steady].max()
        place = steady.searchsorted(long)
        before, after = (steps[steady.take(at, mode="clip")] for at in (place - 1, place))
    else:
        slowest = min(steps.min(), _SHORTEST_PAUSE)
        before = after = np.full(len(long), slowest)
    starts, ends = times[long] + before, np.append(times, duration)[long + 1]
    is_pause = steps[long] > _DROPPED * np.maximum(before, after)
    for start, end in missing:
        is_pause &= (ends <= start + 1e-6) | (starts >= end)
    pauses = zip(starts[is_pause].round(9).tolist(), ends[is_pause].tolist(), strict=True)
    return Pacing(list(pauses), round(float(slowest), 6))


def _is_steady(steps: np.ndarray) -> np.ndarray:
    size = min(_STEADY_STEPS, len(steps))
    count = len(steps) - size + 1
    shortest, longest = steps[:count].copy(), steps[:count].copy()
    for shift in range(1, size):
        np.minimum(shortest, steps[shift : shift + count], out=shortest)
        np.maximum(longest, steps[shift : shift + count], out=longest)
    starts_run = (longest <= _JITTER * shortest) & (longest <= _LONGEST_FRAME)
    return np.convolve(starts_run, np.ones(size, bool))
