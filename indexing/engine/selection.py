"""Decides which glimpses of moving things are worth their room in the index.

All of a thing in a few frames is found far more surely than bits of it in every frame. So one
sample in each second is stored whole, and those between add only distinctive neighbourhoods of
the finest level, where the small things are that need a second chance.
"""

import numpy as np

from indexing.engine.descriptor import COMMONNESS_STEPS
from indexing.engine.grid import split_place
from indexing.engine.kernels import kernel
from indexing.engine.profiles import SAMPLES_PER_SECOND, DefaultProfile

_REACH = 3  # cells
_ORDINARY = 3.9  # the commonness at which a patch of usual contrast has no merit
_USUAL_CONTRAST = 25  # between a patch's two tones
_CONTRAST_WEIGHT = 0.3


def is_whole(time: float, time_before: float, profile: DefaultProfile) -> bool:
    """Whether all of a sample is stored. Whoever raises the rate wants every sample so."""
    raised = (profile.samples_per_second or np.inf) > SAMPLES_PER_SECOND
    return raised or bool(np.floor(time) != np.floor(time_before))


def select_runs(
    runs: np.ndarray,
    whole: np.ndarray,
    places: np.ndarray,
    commonness: np.ndarray,
    tones: np.ndarray,
    levels: np.ndarray,
    profile: DefaultProfile,
) -> np.ndarray:
    """Which runs to store. They come in order of their first sample, and then of level."""
    contrast = np.maximum(tones[:, 3].astype(np.float32) - tones[:, 0], 1) / _USUAL_CONTRAST
    merit = _ORDINARY - commonness / np.float32(COMMONNESS_STEPS)
    merit = np.maximum(merit + _CONTRAST_WEIGHT * np.log(contrast), 0)
    around = _merit_around(runs, places, merit, levels[0, 0], levels[0, 1])
    _, first, last = runs.T
    return whole[first] | (last > first) | (around > profile.min_merit)


@kernel
def _merit_around(
    runs: np.ndarray, places: np.ndarray, merit: np.ndarray, rows: int, columns: int
) -> np.ndarray:
    """For each run of the finest level, the mean merit of those that start beside it."""
    side = 2 * _REACH + 1
    sheet = np.zeros((rows + side, columns + side), np.float32)
    around = np.zeros(len(runs), np.float32)
    start = 0
    while start < len(runs):
        end = start
        while end < len(runs) and runs[end, 1] == runs[start, 1]:
            end += 1
        for writing, reading in ((True, False), (False, True), (False, False)):  # the last wipes
            for run in range(start, end):
                level, row, column = split_place(places[runs[run, 0]])
                if level:
                    break
                if reading:
                    for y in range(side):
                        for x in range(side):
                            around[run] += sheet[row + y, column + x] * np.float32(2 / side**2)
                else:
                    sheet[row + _REACH, column + _REACH] = merit[runs[run, 0]] if writing else 0
        start = end
    return around
