"""Finished tracks: short gaps filled, boxes smoothed, and a confidence for every step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from indexing.media.survey import Survey
from indexing.tracking.endings import Ending
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.steps import STEP
from indexing.tracking.tracklets import Tracklet, steadied

_NEAR = 0.5  # seconds from an end of the video
_FADING = 0.7  # seconds unseen, which halve the confidence of the steps that bridge them


class Trajectory(NamedTuple):
    """One entry for each frame in which the person is placed. Long occlusions have none."""

    frames: np.ndarray
    times: np.ndarray
    boxes: np.ndarray  # (steps, 4): x, y, width and height in display pixels
    confidences: np.ndarray  # 0 to 1: that the box is on the same person as the one before
    clarity: np.ndarray  # 0 to 1: how well they are seen. 0 in frames without a detection.

    def as_steps(self) -> np.ndarray:
        steps = np.empty(len(self.frames), STEP)
        steps["frame"], steps["time"] = self.frames, self.times.round(6)
        steps["box"], steps["clarity"] = self.boxes.round(2), self.clarity
        steps["confidence"] = self.confidences.round(3)
        return steps


def finish(
    tracklet: Tracklet, frame_times: np.ndarray, parameters: TrackerParameters
) -> Trajectory:
    steps = tracklet.steps
    frames = np.arange(steps["frame"][0], steps["frame"][-1] + 1)
    times, seen = frame_times[frames], steps["frame"] - frames[0]
    trust = steps["score"] * (1 - steps["covered"])
    smooth = _smoothed(steadied(steps["box"], steps["drift"]), 0.1 + trust, seen, times, parameters)
    drift = np.stack([np.interp(times, steps["time"], axis) for axis in steps["drift"].T], axis=1)
    boxes = steadied(smooth, -drift)

    after = np.searchsorted(seen, np.arange(len(frames)))
    unseen = (np.diff(steps["time"], prepend=times[0]) - steps["waited"]).clip(min=0)[after]
    crowding = np.interp(times, steps["time"], steps["covered"])
    confidences = steps["confidence"][after] ** parameters.caution
    confidences = confidences * (1 - crowding) * 0.5 ** (unseen / _FADING)
    clarity = np.zeros(len(frames))
    clarity[seen] = trust * steps["confidence"]
    placed = unseen <= parameters.longest_fill
    placed[seen] = True
    return Trajectory(*(each[placed] for each in (frames, times, boxes, confidences, clarity)))


def ending_of(
    track: Trajectory, at: int, survey: Survey, untracked: Sequence[range] = ()
) -> Ending:
    """Why it goes no farther than its first step, if `at` is 0, or than its last, if -1."""
    beyond = int(np.searchsorted(survey.times, track.times[at] + (_NEAR if at else -_NEAR)))
    if not 0 < beyond < survey.frame_count:
        return Ending.VIDEO
    if any(beyond in frames for frames in untracked):
        return Ending.CAMERA
    x, y, width, height = track.boxes[at]
    margin = min(x, y, survey.width - x - width, survey.height - y - height)
    return Ending.EDGE if margin < width / 2 else Ending.LOST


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
