"""Tells whether two sightings in one source are of the same thing, by where and when they are."""

from typing import Self

import numpy as np

from indexing.boxes import boxes_along, shared_areas
from search.models import Appearance

_SLACK = 1.0  # seconds beyond either end of a path, since searches differ by a sample there
_SAME_PLACE = 0.5  # intersection over union. Someone walking beside them has less.
_INSIDE = 0.7  # the share of the smaller box that lies in the larger
_MOST_ROWS = 16


class Route:
    """A sighting's boxes over time."""

    def __init__(self, shown: Appearance) -> None:
        self.picture = shown.video_id, shown.still_id
        self.rows = shown.path_rows
        self.slack = 0 if shown.is_drawn else _SLACK
        self.start, self.end = self.rows[0, 0], self.rows[-1, 0]

    def repeats(self, other: Self) -> bool:
        """Whether most of it shows just what the other does."""
        own, theirs, count = self._beside(other, other.slack)
        if not len(own):
            return False
        shared = shared_areas(own, theirs).diagonal()
        is_same = shared >= _SAME_PLACE * (_areas(own) + _areas(theirs) - shared)
        return bool(2 * is_same.sum() > count)

    def lies_on(self, other: Self) -> bool:
        """Whether most of it is at the other's place, as a tattoo is on a man."""
        own, theirs, count = self._beside(other, other.slack)
        if not len(own):
            return False
        least = _INSIDE * np.minimum(_areas(own), _areas(theirs))
        return bool(2 * (shared_areas(own, theirs).diagonal() >= least).sum() > count)

    def is_apart_from(self, other: Self) -> bool:
        """Whether they are in view together, and never touch."""
        own, theirs, _ = self._beside(other, slack=0)
        return bool(len(own)) and not shared_areas(own, theirs).diagonal().any()

    def _beside(self, other: Self, slack: float) -> tuple[np.ndarray, np.ndarray, int]:
        """Of some moments spread over it: both boxes at those that they share, and how many."""
        first, last = other.start - slack, other.end + slack
        if self.picture != other.picture or self.end < first or last < self.start:
            return self.rows[:0], self.rows[:0], 1
        moments = np.linspace(self.start, self.end, _MOST_ROWS)
        shared = moments[(first <= moments) & (moments <= last)]
        return boxes_along(self.rows, shared), boxes_along(other.rows, shared), _MOST_ROWS


def _areas(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2] * boxes[:, 3]
