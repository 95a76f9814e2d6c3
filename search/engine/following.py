"""Follows a thing from mark to mark, and stops as soon as the next could be something else."""

from typing import NamedTuple

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from search.engine.marks import (
    CENTRE_X,
    CENTRE_Y,
    EARLIEST,
    END,
    HEIGHT,
    LATEST,
    START,
    STRENGTH,
    WIDTH,
    area,
    coincide,
    unmoved,
)
from search.engine.parameters import SearchParameters
from search.engine.presence import MAX_UNSEEN

Velocity = tuple[float, float]  # pixels a second
_UNKNOWN = np.inf, np.inf  # until a thing has been seen twice
_NO_MARK = -1
_MAX_EXTRAPOLATION = 1  # seconds
_SHORTEST_GAP = 0.75  # seconds; at the usual rate, a sample has been missed
_ONE_SECOND = 1.1  # from one sample that is stored whole to the next, at an uneven frame rate


class OrderedMarks(NamedTuple):
    """A video's marks, in an order in which to follow them."""

    marks: np.ndarray
    order: np.ndarray  # by EARLIEST
    reached: np.ndarray  # for each in that order, the latest END so far


def timeline_of(marks: np.ndarray, backwards: bool = False) -> OrderedMarks:
    """Backwards, times are negated, so that one piece of code follows both ways."""
    if backwards:
        marks = marks.copy()
        marks[:, [START, END, EARLIEST, LATEST]] = -marks[:, [END, START, LATEST, EARLIEST]]
    order = np.argsort(marks[:, EARLIEST], kind="stable")
    return OrderedMarks(marks, order, np.maximum.accumulate(marks[order, END]))


@kernel
def between(timeline: OrderedMarks, start: float, end: float) -> np.ndarray:
    """The numbers of all marks that are there between two times, and of a few that end sooner."""
    first = last = np.searchsorted(timeline.reached, start)
    while last < len(timeline.order) and timeline.marks[timeline.order[last], EARLIEST] <= end:
        last += 1
    return timeline.order[first:last]


@kernel
def track_from(
    ahead: OrderedMarks,
    behind: OrderedMarks,
    seed: int,
    taken: np.ndarray,
    parameters: SearchParameters,
) -> list[int]:
    """The marks that show the seed's thing, in order of time. None of them is `taken`.

    The mark next to the seed may be of another thing, but then no more go on that way. So each
    velocity that its neighbours suggest is tried, and the longest track wins.
    """
    back_across, back_down = _first_velocity(behind, ahead, seed, parameters)
    on_across, on_down = _first_velocity(ahead, behind, seed, parameters)
    velocities = (on_across, on_down), (-back_across, -back_down)
    best, best_rank = [seed], (1, 0.0)
    for across, down in velocities:
        if np.isfinite(across):
            before = _extend(
                behind, seed, (-across, -down), (-on_across, -on_down), taken, parameters
            )
            after = _extend(ahead, seed, (across, down), velocities[1], taken, parameters)
            track = before[::-1] + after[1:]
            rank = len(track), -np.hypot(across, down)
            if rank > best_rank:
                best, best_rank = track, rank
    return best


@kernel
def _first_velocity(
    onwards: OrderedMarks, back: OrderedMarks, seed: int, parameters: SearchParameters
) -> Velocity:
    """That which takes the seed to the next mark, if there is one."""
    mark = onwards.marks[seed]
    step = _next_step(onwards, mark, _UNKNOWN, parameters)
    if step != _NO_MARK:
        return _velocity(mark, onwards.marks[step])
    # Several could be next, or none is near: a small badge moves many times its size in a second.
    # Any two look-alikes would pass for that, so it takes three likely marks in an even line.
    best, slowest = _UNKNOWN, parameters.max_small_speed * np.sqrt(area(mark))
    for number in between(onwards, mark[END], mark[END] + _ONE_SECOND):
        other = onwards.marks[number]
        if other[START] <= mark[END] or min(mark[STRENGTH], other[STRENGTH]) < parameters.likely:
            continue
        across, down = _velocity(mark, other)
        if np.hypot(across, down) < slowest:
            beyond = _next_step(onwards, other, (across, down), parameters)
            before = _next_step(back, back.marks[seed], (-across, -down), parameters)
            for third in (beyond, before):
                if third != _NO_MARK and onwards.marks[third, STRENGTH] >= parameters.likely:
                    best, slowest = (across, down), np.hypot(across, down)
    return best


@kernel
def _extend(
    timeline: OrderedMarks,
    seed: int,
    velocity: Velocity,
    arriving: Velocity,
    taken: np.ndarray,
    parameters: SearchParameters,
) -> list[int]:
    """The seed, and the marks that carry it on. `arriving` is its velocity from the other side."""
    steps, last = [seed], timeline.marks[seed]
    strong, last_strong = _strong_threshold(last, parameters), last[END]
    while True:
        step = _next_step(timeline, last, velocity, parameters)
        if step == _NO_MARK or taken[step]:
            return steps
        mark = timeline.marks[step]
        if _has_own_course(timeline, last, mark, arriving, parameters):
            return steps
        if mark[STRENGTH] >= strong:
            last_strong = mark[END]
        elif mark[END] - last_strong > parameters.longest_weak:
            return steps
        steps.append(step)
        velocity = arriving = _velocity(last, mark)
        last = mark


@kernel
def _has_own_course(
    timeline: OrderedMarks,
    last: np.ndarray,
    mark: np.ndarray,
    velocity: Velocity,
    parameters: SearchParameters,
) -> bool:
    """Whether `mark`, beyond a gap, lines up better with two that follow it than with `last`."""
    is_near = mark[EARLIEST] - last[LATEST] < _SHORTEST_GAP
    if is_near or _next_step(timeline, mark, _velocity(last, mark), parameters) != _NO_MARK:
        return False
    second = _next_step(timeline, mark, _UNKNOWN, parameters)
    if second == _NO_MARK:
        return False
    other = timeline.marks[second]
    third = _next_step(timeline, other, _velocity(mark, other), parameters)
    if third == _NO_MARK:
        return False
    own = _prediction_error(mark, other, _velocity(other, timeline.marks[third]), parameters)
    return own < _prediction_error(last, mark, velocity, parameters)


@kernel
def _next_step(
    timeline: OrderedMarks, last: np.ndarray, velocity: Velocity, parameters: SearchParameters
) -> int:
    """The mark that best carries `last` on, unless that is in doubt."""
    marks, nearby = timeline.marks, between(timeline, last[END], last[LATEST] + MAX_UNSEEN)
    best, best_score = _NO_MARK, -np.inf
    for number in nearby:
        distance = _gating_distance(last, marks[number], velocity, parameters)
        score = _association_score(last, marks[number], distance, parameters)
        if distance < 1 and score > best_score:
            best, best_score = number, score
    if best != _NO_MARK:
        for number in nearby:
            if _makes_ambiguous(marks[number], last, marks[best], velocity, best_score, parameters):
                return _NO_MARK
    return best


@lean_kernel
def _makes_ambiguous(
    other: np.ndarray,
    last: np.ndarray,
    best: np.ndarray,
    velocity: Velocity,
    best_score: float,
    parameters: SearchParameters,
) -> bool:
    """Whether `other` puts the step from `last` to `best` in doubt."""
    distance = _gating_distance(last, other, velocity, parameters)
    if other[START] == best[START]:  # `last` could have gone there instead
        is_good = (
            _association_score(last, other, distance, parameters)
            > best_score - parameters.ambiguity_margin
        )
        return is_good and not coincide(other, best)
    # Or it is something else, that was seen meanwhile and could have come to `best` instead.
    is_between = last[END] < other[START] and other[END] < best[START]
    is_good = other[STRENGTH] > best[STRENGTH] - parameters.ambiguity_margin
    return (
        is_between
        and is_good
        and distance >= 1 > _gating_distance(other, best, _UNKNOWN, parameters)
    )


@lean_kernel
def _association_score(
    last: np.ndarray, mark: np.ndarray, distance: float, parameters: SearchParameters
) -> float:
    delay = max(mark[EARLIEST] - last[LATEST], 0)
    return mark[STRENGTH] - parameters.distance_cost * distance - parameters.delay_cost * delay


@lean_kernel
def _gating_distance(
    last: np.ndarray, mark: np.ndarray, velocity: Velocity, parameters: SearchParameters
) -> float:
    """Below 1 if `mark` could be the thing at `last`, a little later."""
    gap = mark[START] - last[END]
    is_weak = mark[STRENGTH] < _strong_threshold(last, parameters)
    if mark[END] <= last[END] or (is_weak and mark[END] - last[END] > parameters.longest_weak):
        return np.inf
    if gap <= 0:
        error = 0.0 if coincide(last, mark) else np.inf
    elif gap > MAX_UNSEEN:
        is_hidden = mark[EARLIEST] - last[LATEST] <= _ONE_SECOND
        error = 0.0 if is_hidden and unmoved(last, mark) else np.inf
    else:
        error = _prediction_error(last, mark, velocity, parameters)
    resized = np.log(area(mark) / area(last)) / parameters.resizing
    faded = max(min(last[STRENGTH], parameters.likely) - mark[STRENGTH], 0) / parameters.fading
    return np.sqrt(error**2 + resized**2 + faded**2)


@lean_kernel
def _strong_threshold(mark: np.ndarray, parameters: SearchParameters) -> float:
    """The least strength that is not weak beside that of `mark`."""
    return min(parameters.strong_share * mark[STRENGTH], parameters.likely)


@lean_kernel
def _prediction_error(
    last: np.ndarray, mark: np.ndarray, velocity: Velocity, parameters: SearchParameters
) -> float:
    """How far `mark` is from where `last` was heading, as a share of what is allowed."""
    gap, size = mark[START] - last[END], np.sqrt(area(last))
    # People walk closer together than they are tall, so a narrow side is its own unit.
    width, height = min(last[WIDTH], size), min(last[HEIGHT], size)
    across, down = mark[CENTRE_X] - last[CENTRE_X], mark[CENTRE_Y] - last[CENTRE_Y]
    if np.isfinite(velocity[0]):
        across, down = across - velocity[0] * gap, down - velocity[1] * gap
        speed = np.hypot(velocity[0] / width, velocity[1] / height)
        # A longer gap earns no more room, for others have had time to get there.
        gate = (parameters.drift + parameters.drift_share * speed) * min(gap, _MAX_EXTRAPOLATION)
    else:
        gate = parameters.max_speed * gap if gap <= _ONE_SECOND else parameters.drift
    return np.hypot(across / width, down / height) / (parameters.jitter + gate)


@lean_kernel
def _velocity(last: np.ndarray, mark: np.ndarray) -> Velocity:
    """That of a thing which has gone from `last` to `mark`, as it leaves there."""
    gap = mark[START] - last[END]
    if not 0 < gap <= MAX_UNSEEN or mark[END] - mark[START] > _ONE_SECOND:
        return 0.0, 0.0
    return (mark[CENTRE_X] - last[CENTRE_X]) / gap, (mark[CENTRE_Y] - last[CENTRE_Y]) / gap
