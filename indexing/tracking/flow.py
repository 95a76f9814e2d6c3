"""Carries the detector's boxes through the frames between two scans, by optical flow."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from indexing.boxes import overlaps
from indexing.tracking.reading import Frame
from indexing.tracking.tracklets import are_compatible, is_vehicle, observations

# Points on the head and body, as shares of a box. Legs swing, and its corners are background.
_POINTS = np.stack(np.meshgrid([0.33, 0.5, 0.67], [0.2, 0.33, 0.46, 0.6]), -1).reshape(-1, 2)
_AGREEMENT = 0.3  # overlap of the boxes carried from either side, at which they are one
_REACH = 0.21  # seconds for which a person whom only one scan found is carried


def carry(frames: Sequence[Frame], first: np.ndarray, last: np.ndarray) -> list[np.ndarray]:
    """The observations in each frame, from the detector's rows for the first and the last."""
    times = np.array([frame.time for frame in frames])
    onward = flow_paths(frames, first[:, :4])
    back = flow_paths(frames[::-1], last[:, :4])[::-1]
    agreement = (overlaps(onward[-1], back[-1]) + overlaps(onward[0], back[0])) / 2
    agreement *= are_compatible(first[:, 5], last[:, 5])
    pairs = np.array(linear_sum_assignment(agreement, maximize=True))
    a, b = pairs[:, agreement[*pairs] >= _AGREEMENT]
    share = ((times - times[0]) / max(np.ptp(times), 1e-6))[:, None]
    lone_first, lone_last = np.setdiff1d(range(len(first)), a), np.setdiff1d(range(len(last)), b)
    lone_first, lone_last = lone_first.astype(int), lone_last.astype(int)

    both = onward[:, a] + share[..., None] * (back[:, b] - onward[:, a])
    paths = np.concatenate([both, onward[:, lone_first], back[:, lone_last]], axis=1)
    kinds = np.r_[first[a, 5], first[lone_first, 5], last[lone_last, 5]]
    # What only one scan found may be a slip of the detector, or may have left. A vehicle is
    # rigid, so flow holds it well, and it may cross the whole view between two scans.
    scores = [first[a, 4] + share * (last[b, 4] - first[a, 4])]
    for rows, at, others in (first[lone_first], 0, last), (last[lone_last], -1, first):
        reach = np.where(is_vehicle(rows[:, 5]), np.inf, _REACH)
        is_carried = abs(times - times[at])[:, None] <= reach
        is_carried[~at] &= not len(others)  # the scan at the far end has the last word there
        scores.append(rows[:, 4] * is_carried)
    centres = paths[..., :2] + paths[..., 2:] / 2
    speeds = np.gradient(centres, times, axis=0) if len(frames) > 1 else np.zeros_like(centres)

    carried = []
    for frame, boxes, score, speed in zip(frames, paths, np.hstack(scores), speeds, strict=True):
        inside = _clipped(boxes, frame.size)
        is_placed = (score > 0) & (inside[:, 2:].prod(axis=1) > 0.4 * boxes[:, 2:].prod(axis=1))
        seen = observations(inside[is_placed], score[is_placed], kinds[is_placed])
        seen["speed"] = speed[is_placed]
        carried.append(seen)
    return carried


def _clipped(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    low, high = boxes[:, :2].clip(0, size), (boxes[:, :2] + boxes[:, 2:]).clip(0, size)
    return np.c_[low, high - low]


def flow_paths(frames: Sequence[Frame], boxes: np.ndarray) -> np.ndarray:
    """(frames, boxes, 4). Each box moves by the median flow of its points, or else as it did."""
    paths, shifts = np.tile(boxes, (len(frames), 1, 1)), np.zeros((len(boxes), 2))
    for at, (before, after) in enumerate(pairwise(frames) if len(boxes) else ()):
        points = (paths[at, :, None, :2] + paths[at, :, None, 2:] * _POINTS) / before.scale
        start, guess = (
            each.reshape(-1, 2).astype("f4")
            for each in (points, points + shifts[:, None] / before.scale)
        )
        end, is_found, _ = cv2.calcOpticalFlowPyrLK(
            before.grey,
            after.grey,
            start,
            guess,
            winSize=(9, 9),
            maxLevel=3,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        moves = ((end - start) * before.scale).reshape(points.shape)
        moves = np.where(is_found.reshape(len(boxes), -1, 1), moves, shifts[:, None])
        shifts = np.median(moves, axis=1)
        paths[at + 1, :, :2] = paths[at, :, :2] + shifts
    return paths
