"""Decides which of the people who were found is the subject, and on which frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from indexing.boxes import shared_areas
from search.redaction.plans import as_rows

_WORN = 0.7  # the share of a pattern's box that lies within its wearer's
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

    def within(self, frames: range) -> "Kept":
        first, end = self.rows[:, 0].searchsorted([frames.start, frames.stop])
        return replace(self, rows=self.rows[first:end])


def subject_steps(tracks: Sequence[np.ndarray], kept: Kept) -> list[np.ndarray]:
    """For each track, a mask of the steps at which it is the subject."""
    masks = [np.zeros(len(each), bool) for each in tracks]
    if not tracks or not len(kept.rows):
        return masks
    frames = kept.rows[:, 0]
    fits = np.array([_fits(each, kept.rows) for each in tracks])
    # Someone who only passes in front of it is not its wearer.
    support = np.array([_around(each) for each in fits])
    support *= np.array([_around(each > 0) for each in fits]) >= _MOST
    owners = np.where(support.any(axis=0), support.argmax(axis=0), -1)
    for number, (track, mask) in enumerate(zip(tracks, masks, strict=True)):
        during = np.flatnonzero(np.isin(frames, track[:, 0]))
        if len(during):
            nearest = np.interp(track[:, 0], frames[during], during).round().astype(int)
            mask |= owners[nearest] == number
            mask &= kept.is_followed | np.isin(track[:, 0], frames)
    return masks


def _around(values: np.ndarray) -> np.ndarray:
    """The mean of each value and its neighbours."""
    at, sums = np.arange(len(values)), np.r_[0, values.cumsum()]
    first, end = (at - _NEARBY).clip(min=0), (at + _NEARBY + 1).clip(max=len(values))
    return (sums[end] - sums[first]) / (end - first)


def _fits(track: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """How well each row's box lies on the track: 0 if it does not, as a car round its driver."""
    fits = np.zeros(len(rows))
    _, steps, given = np.intersect1d(track[:, 0], rows[:, 0], return_indices=True)
    for own, box, at in zip(track[steps, 1:], rows[given, 1:], given, strict=True):
        shared, area = shared_areas(own[None], box[None])[0, 0], box[2] * box[3]
        overlap = shared / (area + own[2] * own[3] - shared)
        if shared >= _WORN * area or overlap >= _SAME:
            # A badge lies wholly inside the boxes of two who overlap. It is on the nearer one.
            nearness = (own[1] + own[3]) / (abs(box[1] + box[3]) + own[3])
            fits[at] = max(shared / area + 3 * overlap + nearness, 0)
    return fits
