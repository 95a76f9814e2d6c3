"""What only whole tracks show: one that is two people, and one that may have taken another's."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.signal import find_peaks

from indexing.boxes import shared_areas
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.steps import UNSURE
from indexing.tracking.tracklets import Tracklet, steadied

_TURNING = 1.5  # seconds on each side of a step, over which the heading is taken


def parted_at_edges(tracklet: Tracklet, parameters: TrackerParameters) -> Iterator[Tracklet]:
    """One who leaves can hand their box to one who comes in, which looks like turning back."""
    steps, times = tracklet.steps, tracklet.steps["time"]
    boxes = steadied(steps["box"], steps["drift"])
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    before, after = (
        np.stack([np.interp(times + away, times, axis) for axis in centres.T], axis=1) - centres
        for away in (-_TURNING, _TURNING)
    )
    doubling = (before * after).sum(axis=1) / (boxes[:, 3] * _TURNING) ** 2
    turns = find_peaks(doubling, parameters.walking**2, prominence=parameters.walking**2)[0]
    turns = turns[steps["at_edge"][turns]]
    looks = tracklet.looks  # which are in order, and about evenly spread
    for part in np.split(np.arange(len(steps)), turns):
        first, last = part[[0, -1]] * len(looks) // len(steps)
        yield tracklet._replace(steps=steps[part], looks=looks[first : last + 1])


def share_doubts(tracklets: Sequence[Tracklet], parameters: TrackerParameters) -> None:
    """If it is unsure who came out from behind someone, it is as unsure who stayed in front."""
    gaps = [
        each.steps[[at - 1, at]]
        for each in tracklets
        for at in np.flatnonzero(each.steps["confidence"] ** parameters.caution < UNSURE)
        if at
    ]
    for gap in gaps:
        start, end = gap["time"]
        for steps in (each.steps for each in tracklets if each.start < end and start < each.end):
            during = np.arange(
                steps["time"].searchsorted(start, "right"), steps["time"].searchsorted(end)
            )
            hidden = np.stack(
                [np.interp(steps["time"][during], gap["time"], side) for side in gap["box"].T], 1
            )
            own = steps["box"][during]
            smaller = np.minimum(own[:, 2:].prod(axis=1), hidden[:, 2:].prod(axis=1))
            over = during[shared_areas(own, hidden).diagonal() > parameters.touching * smaller]
            steps["confidence"][over] = steps["confidence"][over].clip(max=gap["confidence"][1])
