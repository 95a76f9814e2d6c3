"""Joins a video's hits, which are per sample, into sightings."""

from dataclasses import dataclass

import numpy as np

from indexing.boxes import Box
from indexing.engine.kernels import kernel
from search.engine.following import Timeline, between, course_of, timeline_of
from search.engine.marks import CENTRE_X, CENTRE_Y, END, HEIGHT, START, STRENGTH, WIDTH, coincide
from search.engine.parameters import SearchParameters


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
    support: np.ndarray  # float32 (patches, 4): centre x, centre y, side and weight of each


def join_marks(
    marks: np.ndarray, stills: bool, least: float, limit: int, parameters: SearchParameters
) -> list[tuple[int, np.ndarray]]:
    """The best `limit` sightings of at least `least` strength: each one's best mark, and its path.

    The strongest mark that is left leads the next sighting, so no sighting depends on a weaker
    one. For stills, a mark's times are its still's number.
    """
    leaders = np.argsort(-marks[:, STRENGTH], kind="stable")
    leaders = leaders[marks[leaders, STRENGTH] >= least]
    if not len(leaders):
        return []
    ahead, behind = timeline_of(marks), timeline_of(marks, backwards=True)
    return _join(ahead, behind, leaders, stills, limit, parameters)


@kernel
def _join(
    ahead: Timeline,
    behind: Timeline,
    leaders: np.ndarray,
    stills: bool,
    limit: int,
    parameters: SearchParameters,
) -> list[tuple[int, np.ndarray]]:
    taken, sightings = np.zeros(len(ahead.marks), np.bool_), []
    for leader in leaders:
        if taken[leader]:
            continue
        course = np.array(
            [leader] if stills else course_of(ahead, behind, leader, taken, parameters)
        )
        path = _path(ahead.marks[course])
        taken[course] = True
        _take_along(ahead, path, taken)
        sightings.append((leader, path))
        if len(sightings) == limit:
            break
    return sightings


@kernel
def _path(course: np.ndarray) -> np.ndarray:
    """Rows of a time and a box, for when each mark is first and last seen."""
    path, count = np.empty((2 * len(course), 5)), 0
    for mark in course:
        left, top = mark[CENTRE_X] - mark[WIDTH] / 2, mark[CENTRE_Y] - mark[HEIGHT] / 2
        for time in (mark[START], mark[END]):
            if count == 0 or time > path[count - 1, 0]:
                path[count] = time, left, top, mark[WIDTH], mark[HEIGHT]
                count += 1
    return path[:count]


@kernel
def _take_along(timeline: Timeline, path: np.ndarray, taken: np.ndarray) -> None:
    """Take the other marks that lie on a path. They are the same thing, less well seen."""
    times, there = path[:, 0].copy(), np.empty(timeline.marks.shape[1])
    for number in between(timeline, times[0], times[-1]):
        mark = timeline.marks[number]
        middle = (mark[START] + mark[END]) / 2
        if taken[number] or not times[0] <= middle <= times[-1]:
            continue
        after = np.searchsorted(times, middle)
        before = max(after - 1, 0)
        share = (middle - times[before]) / (times[after] - times[before]) if after else 0.0
        for axis in range(2):
            low = path[before, 1 + axis] + share * (path[after, 1 + axis] - path[before, 1 + axis])
            side = path[before, 3 + axis] + share * (path[after, 3 + axis] - path[before, 3 + axis])
            there[CENTRE_X + axis], there[WIDTH + axis] = low + side / 2, side
        taken[number] = coincide(there, mark)
