"""Decides which brief views of moving things are worth their room in the index.

All of a thing in a few frames is found far more surely than bits of it in every frame. So one
sample in each second is stored whole, and those between add only salient neighbourhoods of
the finest level, where the small things are that need a second chance.
"""

import numpy as np

from indexing.engine.codes import DARK, LIGHT
from indexing.engine.descriptor import COMMONNESS_STEPS
from indexing.engine.grid import COLUMNS, ROWS, split_place
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.profiles import SAMPLES_PER_SECOND, DefaultProfile
from indexing.engine.run_table import FIRST, PATCH_ID

_RADIUS = 3  # of a neighbourhood, in cells
_SIDE = 2 * _RADIUS + 1
_USED_CELLS = _SIDE**2 / 2  # in a neighbourhood, since the grid is a chessboard
_ORDINARY = 3.9  # the commonness at which a patch of usual contrast has no saliency
_USUAL_CONTRAST = 25  # between a patch's two tones
_CONTRAST_WEIGHT = 0.3  # saliency per unit of log contrast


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
    contrast = np.maximum(tones[:, LIGHT].astype(np.float32) - tones[:, DARK], 1) / _USUAL_CONTRAST
    saliency = _ORDINARY - commonness / np.float32(COMMONNESS_STEPS)
    saliency = np.maximum(saliency + _CONTRAST_WEIGHT * np.log(contrast), 0)
    means = _neighbourhood_saliency(runs, places, saliency, levels[0, ROWS], levels[0, COLUMNS])
    _, first, last = runs.T
    return whole[first] | (last > first) | (means > profile.min_saliency)


@kernel
def _neighbourhood_saliency(
    runs: np.ndarray, places: np.ndarray, saliency: np.ndarray, rows: int, columns: int
) -> np.ndarray:
    """For each run of the finest level, the mean saliency of those that start beside it.

    This is a box filter over a map of the runs that start in one sample. Other levels get 0.
    """
    padded_map = np.zeros((rows + _SIDE, columns + _SIDE), np.float32)
    means = np.zeros(len(runs), np.float32)
    start = 0
    while start < len(runs):
        end = start
        while end < len(runs) and runs[end, FIRST] == runs[start, FIRST]:
            end += 1
        finest = runs[start:end, PATCH_ID]
        finest = finest[: _count_finest(finest, places)]
        for patch in finest:
            _, row, column = split_place(places[patch])
            padded_map[row + _RADIUS, column + _RADIUS] = saliency[patch]
        for number, patch in enumerate(finest):
            _, row, column = split_place(places[patch])
            for y in range(row, row + _SIDE):
                for x in range(column, column + _SIDE):
                    means[start + number] += padded_map[y, x] * np.float32(1 / _USED_CELLS)
        for patch in finest:  # far cheaper than clearing the whole map
            _, row, column = split_place(places[patch])
            padded_map[row + _RADIUS, column + _RADIUS] = 0
        start = end
    return means


@lean_kernel
def _count_finest(patches: np.ndarray, places: np.ndarray) -> int:
    """How many of a sample's patches are on level 0. Those come first."""
    for count, patch in enumerate(patches):
        level, _, _ = split_place(places[patch])
        if level > 0:
            return count
    return len(patches)
