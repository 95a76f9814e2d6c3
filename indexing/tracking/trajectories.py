"""Finished tracks: short gaps filled, boxes smoothed, and a confidence for every step."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import Tracklet, steadied

_FADING = 1.0  # seconds from the nearest detection, at which a filled step's confidence is halved


class Trajectory(NamedTuple):
    """One entry for each frame in which the person is placed. Long occlusions have none."""

    frames: np.ndarray
    times: np.ndarray
    boxes: np.ndarray  # (steps, 4): x, y, width and height in display pixels
    confidences: np.ndarray  # 0 to 1: that the box is on the same person as the one before
    clarity: np.ndarray  # 0 to 1: how well they are seen. 0 in frames without a detection.

    @property
    def confidence(self) -> float:
        return float(self.confidences.mean())


def is_person(tracklet: Tracklet, parameters: TrackerParameters) -> bool:
    """False for a flicker of the detector."""
    steps = tracklet.steps
    return len(steps) >= 3 and tracklet.end - tracklet.start >= parameters.shortest


def finish(
    tracklet: Tracklet, frame_times: np.ndarray, scale: float, parameters: TrackerParameters
) -> Trajectory:
    """`scale` takes the tracker's pixels to display pixels."""
    steps = tracklet.steps
    frames = np.arange(steps["frame"][0], steps["frame"][-1] + 1)
    times, seen = frame_times[frames], steps["frame"] - frames[0]
    trust = steps["score"] * (1 - steps["covered"])
    smooth = _smoothed(steadied(steps["box"], steps["drift"]), 0.1 + trust, seen, times, parameters)
    drift = np.stack([np.interp(times, steps["time"], axis) for axis in steps["drift"].T], axis=1)
    boxes = scale * steadied(smooth, -drift)

    after = np.searchsorted(seen, np.arange(len(frames)))
    before = np.searchsorted(seen, np.arange(len(frames)), "right") - 1
    since, until = times - steps["time"][before], steps["time"][after] - times
    crowding = np.interp(times, steps["time"], steps["covered"])
    confidences = (
        steps["confidence"][after] * (1 - crowding / 3) * 0.5 ** ((since + until) / _FADING)
    )
    clarity = np.zeros(len(frames))
    clarity[seen] = trust * steps["confidence"]
    placed = since + until <= parameters.longest_fill
    return Trajectory(*(each[placed] for each in (frames, times, boxes, confidences, clarity)))


def _smoothed(
    boxes: np.ndarray,
    weights: np.ndarray,
    seen: np.ndarray,
    times: np.ndarray,
    parameters: TrackerParameters,
) -> np.ndarray:
    """The boxes at all `times` that best balance nearness to those `seen` against acceleration."""
    gaps = np.diff(times).clip(min=1e-3)
    spans = (gaps[1:] + gaps[:-1]) / 2
    terms = np.array([1 / gaps[:-1], -1 / gaps[:-1] - 1 / gaps[1:], 1 / gaps[1:]])
    bands, sums = np.zeros((3, len(times))), np.zeros((len(times), 4))
    for first in range(3):
        for second in range(first, 3):
            products = parameters.smoothing**4 * terms[first] * terms[second] / spans
            bands[second - first, first : first + len(spans)] += products
    weights = weights * np.median(np.diff(times[seen]))
    bands[0, seen] += weights
    sums[seen] = weights[:, None] * boxes
    smooth = solveh_banded(bands, sums, lower=True)
    smooth[:, 2:] = smooth[:, 2:].clip(boxes[:, 2:].min(axis=0), boxes[:, 2:].max(axis=0))
    return smooth
