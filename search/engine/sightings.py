"""Joins a video's hits, which are per sample, into sightings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexing.boxes import Box
from indexing.engine.kernels import kernel
from search.engine.following import OrderedMarks, between, timeline_of, track_from
from search.engine.marks import CENTRE_X, CENTRE_Y, END, HEIGHT, START, STRENGTH, WIDTH, coincide
from search.engine.parameters import SearchParameters

_TIME, _CORNER, _SIDES = 0, 1, 3  # the columns of a path; the last two are x, y and width, height
_PATH_COLUMNS = 5


@dataclass(frozen=True)
class RankedSighting:
    """One appearance of the pattern, shown by its best frame."""

    key: int  # of the target that it was found in
    frame: int
    time: float
    box: Box
    start: float
    end: float
    score: float  # 0 to 1, comparable across videos and queries
    strength: str  # "likely" or "possible"
    path: np.ndarray  # (moments, 5): time and box, in order; between them it moves evenly
    back_project: Callable[[], np.ndarray]  # only for those who draw a heat map

    @cached_property
    def support(self) -> np.ndarray:
        """float32 (patches, 4): centre x, centre y, side and weight of each."""
        return self.back_project()


def join_marks(
    marks: np.ndarray, stills: bool, threshold: float, limit: int, parameters: SearchParameters
) -> list[tuple[int, np.ndarray]]:
    """The best `limit` sightings that reach `threshold`: each one's best mark, and its path.

    The strongest mark that is left seeds the next sighting, so no sighting depends on a weaker
    one. For stills, a mark's times are its still's number.
    """
    seeds = np.argsort(-marks[:, STRENGTH], kind="stable")
    seeds = seeds[marks[seeds, STRENGTH] >= threshold]
    if not len(seeds):
        return []
    ahead, behind = timeline_of(marks), timeline_of(marks, backwards=True)
    return _join(ahead, behind, seeds, stills, limit, parameters)


@kernel
def _join(
    ahead: OrderedMarks,
    behind: OrderedMarks,
    seeds: np.ndarray,
    stills: bool,
    limit: int,
    parameters: SearchParameters,
) -> list[tuple[int, np.ndarray]]:
    taken, sightings = np.zeros(len(ahead.marks), np.bool_), []
    for seed in seeds:
        if taken[seed]:
            continue
        track = np.array([seed] if stills else track_from(ahead, behind, seed, taken, parameters))
        path = _path(ahead.marks[track])
        taken[track] = True
        _suppress_along(ahead, path, taken)
        sightings.append((seed, path))
        if len(sightings) == limit:
            break
    return sightings


@kernel
def _path(track: np.ndarray) -> np.ndarray:
    """Rows of a time and a box, for when each mark is first and last seen."""
    path, count = np.empty((2 * len(track), _PATH_COLUMNS)), 0
    for mark in track:
        left, top = mark[CENTRE_X] - mark[WIDTH] / 2, mark[CENTRE_Y] - mark[HEIGHT] / 2
        for time in (mark[START], mark[END]):
            if count == 0 or time > path[count - 1, _TIME]:
                path[count] = time, left, top, mark[WIDTH], mark[HEIGHT]
                count += 1
    return path[:count]


@kernel
def _suppress_along(timeline: OrderedMarks, path: np.ndarray, taken: np.ndarray) -> None:
    """Take the other marks that lie on a path. They are the same thing, less well seen."""
    times, there = path[:, _TIME].copy(), np.empty(timeline.marks.shape[1])
    for number in between(timeline, times[0], times[-1]):
        mark = timeline.marks[number]
        middle = (mark[START] + mark[END]) / 2
        if taken[number] or not times[0] <= middle <= times[-1]:
            continue
        after = np.searchsorted(times, middle)
        before = max(after - 1, 0)
        share = (middle - times[before]) / (times[after] - times[before]) if after else 0.0
        for axis in range(2):
            low = path[before, _CORNER + axis] + share * (
                path[after, _CORNER + axis] - path[before, _CORNER + axis]
            )
            side = path[before, _SIDES + axis] + share * (
                path[after, _SIDES + axis] - path[before, _SIDES + axis]
            )
            there[CENTRE_X + axis], there[WIDTH + axis] = low + side / 2, side
        taken[number] = coincide(there, mark)
