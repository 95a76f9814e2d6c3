"""Cuts tracklets wherever they may have passed from one person to another."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d

from indexing.boxes import shared_areas
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import KEPT_LOOKS, OBSERVATION, Tracklet, difference, spread_out

_COMPARED = 1.0  # seconds on each side of a step
_LEAST_COMPARED = 3  # steps


def cut_in_doubt(
    tracklets: Sequence[Tracklet], parameters: TrackerParameters
) -> Iterator[Tracklet]:
    """Cut a tracklet where another vanishes into it or comes out of it, or its look changes.

    The one box there may have passed from one person to the other. Joining decides afresh.
    """
    ends = np.array(
        [each.steps[at] for each in tracklets if len(each.steps) > 1 for at in (0, -1)], OBSERVATION
    )
    is_last = np.arange(len(ends)) % 2
    for steps, looks, surroundings, _ in tracklets:
        during = (steps["time"][0] < ends["time"]) & (ends["time"] < steps["time"][-1])
        at = np.searchsorted(steps["frame"], ends["frame"][during] + is_last[during])
        own, other = steps["box"][at - 1 + is_last[during]], ends["box"][during]
        smaller = np.minimum(own[:, 2:].prod(axis=1), other[:, 2:].prod(axis=1))
        meetings = at[shared_areas(own, other).diagonal() > parameters.touching * smaller]
        cuts = np.union1d(meetings, _changes(steps["time"], looks, parameters))
        for part, seen in zip(np.split(steps, cuts), np.split(looks, cuts), strict=True):
            is_clear = part["covered"] <= max(parameters.crowded, part["covered"].min())
            yield Tracklet(part, spread_out(seen[is_clear], KEPT_LOOKS), surroundings)


def _changes(times: np.ndarray, looks: np.ndarray, parameters: TrackerParameters) -> np.ndarray:
    """The steps before and after which the mean look differs most, if it differs enough."""
    at = np.arange(len(times))
    first, end = times.searchsorted(times - _COMPARED), times.searchsorted(times + _COMPARED)
    sums = np.pad(looks.astype(np.float32).cumsum(axis=0), ((1, 0), (0, 0)))
    before = (sums[at] - sums[first]) / (at - first).clip(min=1)[:, None]
    after = (sums[end] - sums[at]) / (end - at)[:, None]
    change = difference(before, after) * (np.minimum(at - first, end - at) >= _LEAST_COMPARED)
    is_peak = change == maximum_filter1d(change, 4 * _LEAST_COMPARED + 1)
    return np.flatnonzero(is_peak & (change > parameters.change) & parameters.use_forest)
