"""Joins a video's hits, which are per sample, into sightings."""

from dataclasses import dataclass

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from search.engine.boxes import Box

# The columns of a mark: a hit as the joining sees it. Times are in seconds.
START, END, CENTRE_X, CENTRE_Y, WIDTH, HEIGHT, STRENGTH = range(7)
MARK_COLUMNS = 7

_MAX_GAP = 2.1  # seconds unseen, for a thing that moves
_MAX_HIDDEN = 120.0  # seconds hidden, for a thing that has stood still for as long
_SAME_PLACE = 0.45  # the share of the smaller box that two hits on one thing have in common
_CARRIES_ON = 0.55  # the share of a sighting's evidence that a hit needs to lengthen it


@dataclass(frozen=True)
class Sighting:
    """One appearance of the pattern, shown by its best frame."""

    key: int  # of the target that it was found in
    frame: int
    time: float
    box: Box
    start: float
    end: float
    score: float  # 0 to 1, comparable across videos and queries
    strength: str  # "likely" or "possible"
    support: np.ndarray  # float32 (patches, 4): centre x, centre y, side and weight of each


def join_marks(
    marks: np.ndarray, stills: bool, least: float, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The best mark of each of the best `limit` sightings, and their starts and ends.

    None weaker than `least` is given. For stills, START and END hold the still's number.
    """
    by_evidence = np.argsort(-marks[:, STRENGTH], kind="stable")
    by_evidence = by_evidence[marks[by_evidence, STRENGTH] >= least]
    by_start = np.argsort(marks[:, START], kind="stable")
    by_end = np.argsort(-marks[:, END], kind="stable")
    return _join(marks, by_evidence, by_start, by_end, stills, limit)


@kernel
def _join(
    marks: np.ndarray,
    by_evidence: np.ndarray,
    by_start: np.ndarray,
    by_end: np.ndarray,
    stills: bool,
    limit: int,
) -> tuple[np.ndarray, np.ndarray]:
    taken, count = np.zeros(len(marks), np.bool_), 0
    leaders, spans = np.empty(limit, np.int64), np.empty((limit, 2))
    for leader in by_evidence:
        if count == limit:
            break
        if not taken[leader]:
            leaders[count] = leader
            spans[count, 0] = -_follow(marks, by_end, -1, leader, stills, taken)
            spans[count, 1] = _follow(marks, by_start, 1, leader, stills, taken)
            count += 1
    return leaders[:count], spans[:count]


@lean_kernel
def _shared(first: np.ndarray, second: np.ndarray) -> float:
    """The area that two marks' boxes have in common."""
    area = 1.0
    for centre, side in ((CENTRE_X, WIDTH), (CENTRE_Y, HEIGHT)):
        common = (first[side] + second[side]) / 2 - abs(first[centre] - second[centre])
        area *= max(min(common, first[side], second[side]), 0)
    return area


@lean_kernel
def _strangeness(last: np.ndarray, mark: np.ndarray, gap: float, stood: float) -> float:
    """Below 1 if `mark` could be the thing that was at `last`, `gap` seconds away."""
    area, last_area = mark[WIDTH] * mark[HEIGHT], last[WIDTH] * last[HEIGHT]
    shared = _shared(last, mark)
    if gap <= 0:
        return 0.0 if shared > _SAME_PLACE * min(area, last_area) else 1.0
    if shared > 0.75 * max(area, last_area) and gap <= max(stood, mark[END] - mark[START]):
        return 0.0
    if gap > _MAX_GAP or not 0.35 < area / last_area < 2.9:
        return 1.0
    moved = np.hypot(mark[CENTRE_X] - last[CENTRE_X], mark[CENTRE_Y] - last[CENTRE_Y])
    # The surer the match, the farther it may have gone: a badge moves many widths in a second.
    pace = 8 if mark[STRENGTH] > 0.85 * last[STRENGTH] and gap < 0.8 else 2.5
    return moved / (np.sqrt(last_area) * (0.6 + pace * gap))


@lean_kernel
def _follow(
    marks: np.ndarray, order: np.ndarray, way: int, leader: int, stills: bool, taken: np.ndarray
) -> float:
    """Take the marks that carry the leader on, forwards (`way` 1) or backwards (-1).

    Times are multiplied by `way`, so that both ways read alike. Returns the last time reached.
    """
    near, far = (START, END) if way > 0 else (END, START)
    last = marks[leader]
    since, reached = way * last[near], way * last[far]
    best, best_worth = -1, -np.inf
    for position, index in enumerate(order):
        mark = marks[index]
        gap = way * mark[near] - reached
        if gap > (0 if stills else _MAX_HIDDEN):
            break
        if not taken[index] and way * mark[far] >= way * marks[leader, near]:
            strangeness = _strangeness(last, mark, gap, reached - since)
            # What is seen beside the leader itself is left for the second way to follow too.
            if strangeness < 1:
                strong = mark[STRENGTH] >= _CARRIES_ON * marks[leader, STRENGTH]
                worth = mark[STRENGTH] * (2 - strangeness)
                if strong and way * mark[far] > reached and worth > best_worth:
                    best, best_worth = index, worth
                elif gap <= 0 or strangeness < 0.6:
                    taken[index] = way > 0 or gap > 0 or mark[END] <= marks[leader, END]
        ends_moment = position + 1 == len(order) or marks[order[position + 1], near] != mark[near]
        if ends_moment and best >= 0:
            chosen = marks[best]
            if _shared(last, chosen) < 0.75 * last[WIDTH] * last[HEIGHT]:
                since = way * chosen[near]
            last, reached, taken[best] = chosen, way * chosen[far], True
            for earlier in range(position, -1, -1):
                rival = marks[order[earlier]]
                if rival[near] != mark[near]:
                    break
                taken[order[earlier]] |= _strangeness(last, rival, 0, 0) < 1
            best, best_worth = -1, -np.inf
    return reached
