"""Joins a video's hits, which are per sample, into sightings."""

from dataclasses import dataclass

import numpy as np

from indexing.boxes import Box
from indexing.engine.kernels import kernel, lean_kernel

# The columns of a mark: a hit as the joining sees it. Times are in seconds.
START, END, CENTRE_X, CENTRE_Y, WIDTH, HEIGHT, STRENGTH = range(7)
MARK_COLUMNS = 7

_MAX_GAP = 2.1  # seconds unseen, for a thing that moves
_MAX_HIDDEN = 120.0  # seconds hidden, for a thing that has stood still for as long
_PACE, _LEAPING_PACE = 2.5, 14.0  # sizes a second, off the course so far
_MAX_LEAP = 1.1  # seconds
_COINCIDING = 0.45  # the share of the smaller box that two hits on one thing have in common
_UNMOVED = 0.75  # the share of the larger
# To lengthen a sighting, a hit needs a share of its evidence, larger if it lasts long, or enough.
_CARRIES_ON, _CARRIES_FAR, _ENOUGH = 0.65, 0.9, 12.0
# A run of weak hits may be of a passer-by, and lead on to the next appearance and so hide it.
_MAX_WEAK = 3.1  # seconds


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


@kernel
def path_of(marks: np.ndarray, owners: np.ndarray, sighting: int) -> np.ndarray:
    """A sighting's path, from the marks on its course."""
    own = np.flatnonzero(owners == sighting)
    path, count = np.empty((2 * len(own), 5)), 0
    for index in own[np.argsort(marks[own, END])]:
        mark = marks[index]
        for time in (mark[START], mark[END]):
            if count == 0 or time > path[count - 1, 0]:
                row = path[count]
                row[0], row[3], row[4] = time, mark[WIDTH], mark[HEIGHT]
                row[1], row[2] = mark[CENTRE_X] - row[3] / 2, mark[CENTRE_Y] - row[4] / 2
                count += 1
            elif time < path[0, 0]:
                path[0, 0] = time
    return path[:count]


def join_marks(
    marks: np.ndarray, stills: bool, least: float, likely: float, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The best mark of each of the best `limit` sightings, and each mark's sighting.

    A mark that is on no sighting's course has -1. No sighting weaker than `least` is given.
    For stills, START and END hold the still's number.
    """
    by_strength = np.argsort(-marks[:, STRENGTH], kind="stable")
    by_strength = by_strength[marks[by_strength, STRENGTH] >= least]
    by_start = np.argsort(marks[:, START], kind="stable")
    by_end = np.argsort(-marks[:, END], kind="stable")
    return _join(
        marks, by_strength, by_start, by_end, 0.0 if stills else _MAX_HIDDEN, likely, limit
    )


@kernel
def _join(
    marks: np.ndarray,
    by_strength: np.ndarray,
    by_start: np.ndarray,
    by_end: np.ndarray,
    horizon: float,
    likely: float,
    limit: int,
) -> tuple[np.ndarray, np.ndarray]:
    taken, count = np.zeros(len(marks), np.bool_), 0
    leaders, owners = np.empty(limit, np.int64), np.full(len(marks), -1)
    for leader in by_strength:
        if count == limit:
            break
        if taken[leader]:
            continue
        taken[leader], owners[leader], leaders[count] = True, count, leader
        # A small badge moves many widths in a second. But a leap could land on a look-alike, so
        # one is tried only between likely hits, and only if no step leads anywhere.
        for leap_above in (np.inf, likely):
            start = -_follow(marks, by_end, -1, leader, horizon, leap_above, taken, owners)
            if _follow(marks, by_start, 1, leader, horizon, leap_above, taken, owners) > start:
                break
        count += 1
    return leaders[:count], owners


@lean_kernel
def _shared(first: np.ndarray, second: np.ndarray) -> float:
    """The area that two marks' boxes have in common."""
    area = 1.0
    for centre, side in ((CENTRE_X, WIDTH), (CENTRE_Y, HEIGHT)):
        common = (first[side] + second[side]) / 2 - abs(first[centre] - second[centre])
        area *= max(min(common, first[side], second[side]), 0)
    return area


@lean_kernel
def _coincide(first: np.ndarray, second: np.ndarray) -> bool:
    smaller = min(first[WIDTH] * first[HEIGHT], second[WIDTH] * second[HEIGHT])
    return _shared(first, second) > _COINCIDING * smaller


@lean_kernel
def _unmoved(first: np.ndarray, second: np.ndarray) -> bool:
    larger = max(first[WIDTH] * first[HEIGHT], second[WIDTH] * second[HEIGHT])
    return _shared(first, second) > _UNMOVED * larger


@lean_kernel
def _strangeness(
    last: np.ndarray,
    mark: np.ndarray,
    gap: float,
    stood: float,
    velocity: tuple[float, float],
    pace: float,
) -> float:
    """Below 1 if `mark` could be the thing that was at `last`, `gap` seconds before."""
    if gap <= 0:
        return 0.0 if _coincide(last, mark) else 1.0
    if _unmoved(last, mark) and gap <= max(stood, mark[END] - mark[START]):
        return 0.0
    area = last[WIDTH] * last[HEIGHT]
    if gap > _MAX_GAP or not 1 / 3 < mark[WIDTH] * mark[HEIGHT] / area < 3:
        return 1.0
    across, down = mark[CENTRE_X] - last[CENTRE_X], mark[CENTRE_Y] - last[CENTRE_Y]
    off_course = np.hypot(across - velocity[0] * gap, down - velocity[1] * gap)
    return min(np.hypot(across, down), off_course) / (np.sqrt(area) * (0.6 + pace * gap))


@lean_kernel
def _follow(
    marks: np.ndarray,
    order: np.ndarray,
    way: int,
    leader: int,
    horizon: float,
    leap_above: float,
    taken: np.ndarray,
    owners: np.ndarray,
) -> float:
    """Take the marks that carry the leader on, forwards (`way` 1) or backwards (-1).

    Times are multiplied by `way`, so that both ways read alike. Returns the last time reached.
    """
    near, far = (START, END) if way > 0 else (END, START)
    last, velocity = marks[leader], (0.0, 0.0)
    since, reached = way * last[near], way * last[far]
    best, best_worth, last_strong = -1, 0.0, reached
    strong = min(_CARRIES_FAR * marks[leader, STRENGTH], _ENOUGH + 1)
    for position, index in enumerate(order):
        mark = marks[index]
        gap = way * mark[near] - reached
        if gap > horizon:
            break
        if not taken[index] and way * mark[far] >= way * marks[leader, near]:
            leaps = gap < _MAX_LEAP and min(mark[STRENGTH], last[STRENGTH]) >= leap_above
            pace = _LEAPING_PACE if leaps else _PACE
            strangeness = _strangeness(last, mark, gap, reached - since, velocity, pace)
            worth = mark[STRENGTH] * (2 - strangeness)
            share = _CARRIES_ON if mark[END] - mark[START] < _MAX_GAP else _CARRIES_FAR
            carries_on = mark[STRENGTH] >= min(share * marks[leader, STRENGTH], _ENOUGH)
            carries_on &= mark[STRENGTH] >= strong or way * mark[near] - last_strong < _MAX_WEAK
            if strangeness < 1 and carries_on and way * mark[far] > reached and worth > best_worth:
                best, best_worth = index, worth
            elif strangeness < 0.6 and not leaps:
                # One that reaches past the leader's end is left for the way forwards.
                taken[index] = way > 0 or mark[END] <= marks[leader, END]
        moment_ends = position + 1 == len(order) or marks[order[position + 1], near] != mark[near]
        if moment_ends and best >= 0:
            chosen, velocity = marks[best], (0.0, 0.0)
            if not _unmoved(last, chosen):
                since = way * chosen[near]
                if gap > 0:
                    across = chosen[CENTRE_X] - last[CENTRE_X]
                    velocity = across / gap, (chosen[CENTRE_Y] - last[CENTRE_Y]) / gap
            # Weak hits on the way are the same thing, poorly seen.
            for earlier in range(position, -1, -1):
                rival = marks[order[earlier]]
                before = way * (chosen[near] - rival[near])
                if before > max(gap, 0):
                    break
                across = rival[CENTRE_X] - chosen[CENTRE_X] + velocity[0] * before
                down = rival[CENTRE_Y] - chosen[CENTRE_Y] + velocity[1] * before
                on_course = abs(across) < chosen[WIDTH] / 2 and abs(down) < chosen[HEIGHT] / 2
                brief = before > 0 and way * rival[far] <= way * chosen[far]
                taken[order[earlier]] |= (brief and on_course) or (
                    before == 0 and _coincide(chosen, rival)
                )
            last, reached, leap_above = chosen, way * chosen[far], np.inf
            last_strong = reached if chosen[STRENGTH] >= strong else last_strong
            owners[best], best, best_worth = owners[leader], -1, 0.0
    return reached
