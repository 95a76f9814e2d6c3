"""Decides which brief views of moving things are worth their room in the index.

All of a thing in a few frames is found far more surely than bits of it in every frame. So one
sample in each second is stored whole, and those between add only salient neighbourhoods of
the finest level, where the small things are that need a second chance. When everything moves, as
it does before a moving camera, a whole sample leaves out its plainest edges on the fine levels.
"""

import numpy as np

from indexing.engine.grid import COLUMNS, FIRST_CELL, ROWS, split_place
from indexing.engine.kernels import kernel
from indexing.engine.profiles import SAMPLES_PER_SECOND, DefaultProfile
from indexing.engine.run_table import FIRST, LAST, PATCH_ID
from indexing.engine.traits import commonness_of, contrast_of

_FINE_LEVELS = 2  # of the pyramid, which hold nearly all of its patches
_RADIUS = 3  # of a neighbourhood, in cells
_SIDE = 2 * _RADIUS + 1
_USED_CELLS = _SIDE**2 / 2  # in a neighbourhood, since the grid is a chessboard
_ORDINARY = 0.3  # the commonness at which a patch of usual contrast has no saliency
_USUAL_CONTRAST, _LEAST_CONTRAST = 25, 2  # between a patch's two tones
_CONTRAST_WEIGHT = 0.3  # saliency per unit of log contrast


def is_whole(time: float, time_before: float, profile: DefaultProfile) -> bool:
    """Whether all of a sample is stored. Whoever raises the rate wants every sample so."""
    raised = (profile.samples_per_second or np.inf) > SAMPLES_PER_SECOND
    return raised or bool(np.floor(time) != np.floor(time_before))


def select_runs(
    runs: np.ndarray,
    whole: np.ndarray,
    places: np.ndarray,
    traits: np.ndarray,
    levels: np.ndarray,
    profile: DefaultProfile,
) -> np.ndarray:
    """Which runs to store. They come in order of their first sample."""
    kept, saliency = np.ones(len(runs), bool), _saliency(traits)
    bounds = np.searchsorted(runs[:, FIRST], np.arange(len(whole) + 1))
    for sample in np.flatnonzero(np.diff(bounds)):
        own = np.arange(bounds[sample], bounds[sample + 1])
        patches, is_brief = runs[own, PATCH_ID], runs[own, LAST] == sample
        if whole[sample]:
            merits, room = saliency[patches], profile.room_when_whole
            least, is_optional = -np.inf, is_brief & _on_fine_level(places[patches])
        else:
            grid = levels[0, ROWS], levels[0, COLUMNS]
            merits = _neighbourhood_saliency(places[patches], saliency[patches], *grid)
            least, room, is_optional = profile.min_saliency, profile.room_between, is_brief
        ranked = np.sort(merits[is_optional])[: -int(room * levels[1, FIRST_CELL]) - 1]
        cutoff = min(ranked.max(initial=-np.inf), profile.always_kept if whole[sample] else np.inf)
        kept[own] = ~is_optional | (merits > max(least, cutoff))
    return kept


@kernel
def _saliency(traits: np.ndarray) -> np.ndarray:
    saliency = np.empty(len(traits), np.float32)
    for patch, own in enumerate(traits):
        contrast = np.log(max(float(contrast_of(own)), _LEAST_CONTRAST) / _USUAL_CONTRAST)
        saliency[patch] = _ORDINARY - commonness_of(own) + _CONTRAST_WEIGHT * contrast
    return saliency


@kernel
def _on_fine_level(places: np.ndarray) -> np.ndarray:
    return np.array([split_place(place)[0] < _FINE_LEVELS for place in places])


@kernel
def _neighbourhood_saliency(
    places: np.ndarray, saliency: np.ndarray, rows: int, columns: int
) -> np.ndarray:
    """For each patch of the finest level, the mean saliency of those beside it. Others get 0."""
    padded_map = np.zeros((rows + _SIDE, columns + _SIDE), np.float32)
    means = np.zeros(len(places), np.float32)
    for patch, place in enumerate(places):
        level, row, column = split_place(place)
        if level == 0:
            padded_map[row + _RADIUS, column + _RADIUS] = max(saliency[patch], 0)
    for patch, place in enumerate(places):
        level, row, column = split_place(place)
        for y in range(row, row + _SIDE if level == 0 else row):
            for x in range(column, column + _SIDE):
                means[patch] += padded_map[y, x] * np.float32(1 / _USED_CELLS)
    return means
