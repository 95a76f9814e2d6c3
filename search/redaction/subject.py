"""Decides which of the people who were found is the subject, and on which frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from search.redaction.plans import as_rows

_WORN = 0.7  # the share of a pattern's box that lies within its wearer's
_PART = 0.6  # of the wearer's height, at most
_LATE = 0.2  # overlap that is lost by being `near` frames away
_SAME = 0.35  # overlap, at which a box is round the person
_NEARBY = 25  # of the subject's boxes on either side, which decide together
_MOST = 0.6


@dataclass(frozen=True, eq=False)
class Kept:
    """Where the subject is known to be: a person, a pattern on its wearer, or a thing."""

    frame: int  # on which it was recognised
    rows: np.ndarray  # at most one a frame
    is_followed: bool = True  # beyond those frames. Not if a member has said where a track ends.

    @classmethod
    def on_one_frame(cls, frame: int, box: Sequence[float]) -> "Kept":
        return cls(frame, as_rows([[frame, *box]]))

    def within(self, frames: range, size: Sequence[float] = (np.inf, np.inf)) -> "Kept":
        """Without what lies on other frames, or outside a picture of that size."""
        rows = self.rows[slice(*self.rows[:, 0].searchsorted([frames.start, frames.stop]))]
        low, high = rows[:, 1:3].clip(0, size), (rows[:, 1:3] + rows[:, 3:]).clip(0, size)
        return replace(self, rows=np.c_[rows[:, 0], low, high - low][(high > low).all(axis=1)])


def subject_steps(tracks: Sequence[np.ndarray], kept: Kept, near: int) -> list[np.ndarray]:
    """For each track, a mask of the steps at which it is the subject.

    A track that misses the frame of a box is judged by a step within `near` frames of it.
    """
    masks = [np.zeros(len(each), bool) for each in tracks]
    if not tracks or not len(kept.rows):
        return masks
    frames = kept.rows[:, 0]
    fits = np.array([_fits(each, kept.rows, near) for each in tracks])
    if fits.any(axis=0).mean() < _MOST:  # a thing, before which someone may stop for a while
        return masks
    support = np.array([_support(each) for each in fits])
    owners = np.where(support.any(axis=0), support.argmax(axis=0), -1)
    for number, (track, mask) in enumerate(zip(tracks, masks, strict=True)):
        mask |= owners[_nearest(frames, track[:, 0])] == number
        mask &= kept.is_followed | np.isin(track[:, 0], frames)
    return masks


def _nearest(frames: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.interp(wanted, frames, np.arange(len(frames))).round().astype(int)


def _support(fits: np.ndarray) -> np.ndarray:
    """0 for someone who only passes in front. The subject's track stays under its boxes."""
    is_on = fits > 0
    before, after = _mean(is_on, _NEARBY, 0), _mean(is_on, 0, _NEARBY)
    stays = np.where(is_on, np.maximum(before, after), np.minimum(before, after)) >= _MOST
    return stays * (is_on + _mean(fits, _NEARBY, _NEARBY))


def _mean(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """Of each value and so many of its neighbours, which are mirrored at the ends."""
    sums = np.r_[0, np.pad(values, (before, after), "symmetric").cumsum()]
    return (sums[before + after + 1 :] - sums[: len(values)]) / (before + after + 1)


def _fits(track: np.ndarray, rows: np.ndarray, near: int) -> np.ndarray:
    """How well each row's box lies on the track: 0 if it does not, as a car round its driver."""
    steps = track[_nearest(track[:, 0], rows[:, 0])]
    own, boxes, away = steps[:, 1:], rows[:, 1:], abs(steps[:, 0] - rows[:, 0]) / (near + 1)
    ends = np.minimum(own[:, :2] + own[:, 2:], boxes[:, :2] + boxes[:, 2:])
    shared = (ends - np.maximum(own[:, :2], boxes[:, :2])).clip(min=0).prod(axis=1)
    areas = boxes[:, 2:].prod(axis=1)
    overlap = shared / (areas + own[:, 2:].prod(axis=1) - shared)
    is_worn = (shared >= _WORN * areas) & (boxes[:, 3] <= _PART * own[:, 3]) & (away == 0)
    # A badge lies wholly inside the boxes of two who overlap. It is on the nearer one.
    nearness = (own[:, 1] + own[:, 3]) / (boxes[:, 1] + boxes[:, 3] + own[:, 3])
    fits = np.where(overlap >= _SAME, 1 + overlap - _LATE * away, is_worn * nearness.clip(0, 1))
    return fits * (away < 1)
