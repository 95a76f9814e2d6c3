"""Decides which of the people who were found is the subject, and on which frames.

A box round someone who is partly covered also lies on whoever covers them. It then picks nobody.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from indexing.boxes import boxes_along, overlaps
from search.redaction.obscuring import FARTHER
from search.redaction.plans import as_rows, boxes_on

_WORN = 0.7  # the share of a pattern's box that lies within its wearer's
_PART = 0.6  # of the wearer's height, at most
_BODY = 0.25  # of a box's width from its middle, within which its person hides what is behind
_LATE = 0.2  # overlap that is lost by being `near` frames away
_SAME = 0.35  # overlap, at which a box is round the person
_CLOSE = 0.6  # and at which it is so even in company
_LEAD = 0.2  # overlap by which they must fit it better than anyone else
_HEAD = 0.25  # heights by which a head is plainly at another level
_COMPANY = 0.3  # the share of a box that lies on someone else
_UNSEEN = 2  # times `near`, for which someone may be hidden by the person they were last seen on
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


class Choice(NamedTuple):
    steps: list[np.ndarray]  # for each track, a mask of those at which it is the subject
    candidates: frozenset[int] = frozenset()  # the tracks between which it could not decide


def choose_subject(
    tracks: Sequence[np.ndarray], untracked: np.ndarray, kept: Kept, near: int
) -> Choice:
    """A track that misses the frame of a box is judged by a step within `near` frames of it.

    `untracked` holds the rows of people who were found, but are in no track.
    """
    nobody = [np.zeros(len(each), bool) for each in tracks]
    if not tracks or not len(kept.rows):
        return Choice(nobody)
    frames, boxes = kept.rows[:, 0], kept.rows[:, 1:]
    steps = np.array([each[_nearest(each[:, 0], frames)] for each in tracks])
    away = abs(steps[..., 0] - frames) / (near + 1)
    fits = _fits(steps[..., 1:], boxes, away)
    if fits.any(axis=0).mean() < _MOST:  # a thing, before which someone may stop for a while
        return Choice(nobody)
    support = np.array([_support(each) for each in fits])
    owners = np.where(support.any(axis=0), support.argmax(axis=0), -1)
    elsewhere = np.array(
        [overlaps(row[None, 1:], boxes_on(untracked, row[0])).max(initial=0) for row in kept.rows]
    )
    candidates = set()
    for run in np.split(np.arange(len(frames)), np.flatnonzero(np.diff(owners)) + 1):
        if (owner := int(owners[run[0]])) < 0:
            continue
        rivals = _in_view(steps[owner, run, 1:], steps[:, run, 1:], boxes[run]) & (away[:, run] < 1)
        rivals |= [_out_of_sight(tracks[owner], each, kept.rows[run], near) for each in tracks]
        rivals[owner] = False
        is_plain = (fits[owner, run] > 0) & ~rivals.any(axis=0)
        is_plain &= elsewhere[run] <= np.maximum(fits[owner, run] - 1 + _LEAD, _SAME)
        if not is_plain.any():
            candidates |= {owner, *np.flatnonzero(rivals.any(axis=1)).tolist()}
            owners[run] = -1
    masks = [
        (owners[_nearest(frames, track[:, 0])] == number)
        & (kept.is_followed | np.isin(track[:, 0], frames))
        for number, track in enumerate(tracks)
    ]
    return Choice(masks, frozenset(candidates))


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


def _shares(people: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair by pair: the overlap, and the share of the box that lies within the person's."""
    ends = np.minimum(people[..., :2] + people[..., 2:], boxes[..., :2] + boxes[..., 2:])
    shared = (ends - np.maximum(people[..., :2], boxes[..., :2])).clip(min=0).prod(axis=-1)
    areas = boxes[..., 2:].prod(axis=-1)
    return shared / (areas + people[..., 2:].prod(axis=-1) - shared), shared / areas


def _feet(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 1] + boxes[..., 3]


def _fits(people: np.ndarray, boxes: np.ndarray, away: np.ndarray) -> np.ndarray:
    """(tracks, boxes): how well each lies on each. 0 if it does not, as a car round its driver."""
    overlap, within = _shares(people, boxes)
    is_worn = (within >= _WORN) & (boxes[:, 3] <= _PART * people[..., 3]) & (away == 0)
    # A badge lies wholly inside the boxes of two who overlap. It is likelier to be on the nearer.
    nearness = _feet(people) / (_feet(boxes) + people[..., 3])
    fits = np.where(overlap >= _SAME, 1 + overlap - _LATE * away, is_worn * nearness.clip(0, 1))
    return fits * (away < 1)


def _in_view(own: np.ndarray, people: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(tracks, boxes): who else might be meant by each box that lies on the `own` boxes."""
    (fit, _), (overlap, within) = _shares(own, boxes), _shares(people, boxes)
    is_behind = _feet(people) < _feet(own) - FARTHER * own[:, 3]
    off_middle = abs(boxes[:, 0] + boxes[:, 2] / 2 - own[:, 0] - own[:, 2] / 2) / own[:, 2]
    is_screened = is_behind & (off_middle <= _BODY) & (fit < _SAME)
    # Of a box's edges, the top is the one that strides and passers-by move least.
    own_gap, gaps = (abs(each[..., 1] - boxes[:, 1]) / boxes[:, 3] for each in (own, people))
    is_screened |= (fit >= _SAME) & (gaps > own_gap + _HEAD)
    is_near = overlap > fit - np.minimum(_LEAD, 1.5 * (1 - fit))
    return np.where(fit >= _CLOSE, is_near, (within >= _COMPANY) & ~is_screened)


def _out_of_sight(own: np.ndarray, other: np.ndarray, rows: np.ndarray, near: int) -> np.ndarray:
    """For each row, whether the other track's person may be under its box, though not seen there.

    They may be on their way across a gap in their track, or have just merged with the `own` track.
    """
    frames, seen = rows[:, 0], other[:, 0]
    is_in_gap = (seen[0] < frames) & (frames < seen[-1]) & ~np.isin(frames, seen)
    is_on_way = _shares(boxes_along(other, frames), rows[:, 1:])[0] >= _SAME
    is_last = sum(np.isin(seen + way, own[:, 0]) & ~np.isin(seen + way, seen) for way in (-1, 1))
    last = other[np.flatnonzero(is_last)]
    merges = last[_shares(last[:, 1:], boxes_along(own, last[:, 0]))[0] >= _SAME, 0]
    has_merged = (abs(merges[:, None] - frames) <= _UNSEEN * near).any(axis=0)
    return (is_in_gap & is_on_way) | has_merged
