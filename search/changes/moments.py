"""Finds the moments at which neighbouring cells changed together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fclusterdata
from scipy.spatial.distance import cdist

from indexing.boxes import Box
from search.changes.cells import Cells
from search.changes.history import History, SegmentReading, Sight, read_history
from search.changes.looks import is_distinct, standing_out
from search.changes.parameters import ChangeKind
from search.changes.stays import Stays, find_stays

_FEWEST_CELLS = 8  # in a change, and half as many inside the box
_DENSE = 0.45  # the share of the cells under a patch that a thing changes, and noise does not
_CLEARLY_MORE = 1.35  # times as unlike its surroundings: the side of a change that has the thing
_STRAGGLERS = 0.15  # the share of a change's cells that may be hidden in its pictures
_SAME_MOMENT = 3  # samples: a thing that is put down comes to rest bit by bit
_THINNEST = 0.75  # of a patch. Any solid thing changes a wider band than a fluttering tape does.
_VIEW_SHARE = 0.3  # of the distinct controls, that change when the whole view does
_TILES, _VIEW_TILES = 4, 7  # across and down; and in how many of them it must show
_SETTLED = 0.5  # the share of the box's cells that are in a stay, when the place can be judged


class Moment(NamedTuple):
    kind: ChangeKind
    before: int  # the last sample that shows the place as it was
    after: int  # the first that shows it as it became
    box: Box  # round what changed


class PlaceRecord(NamedTuple):
    moments: list[Moment]
    sights: np.ndarray  # per sample
    has_detail: bool


class _Steps(NamedTuple):
    """From one stay of a cell to its next."""

    cells: np.ndarray
    befores: np.ndarray
    afters: np.ndarray
    old_looks: np.ndarray
    new_looks: np.ndarray

    def only(self, chosen: np.ndarray) -> "_Steps":
        return _Steps(*(column[chosen] for column in self))


def find_moments(
    readings: Sequence[SegmentReading], cells: Cells, usual_detail: float, least_seconds: float
) -> PlaceRecord:
    """Changes between states of the place that were each in view for `least_seconds`."""
    history = read_history(readings, cells, usual_detail)
    stays = find_stays(history, least_seconds)
    earlier = np.flatnonzero(np.diff(stays.cells) == 0)
    steps = _Steps(
        stays.cells[earlier],
        stays.lasts[earlier],
        stays.firsts[earlier + 1],
        history.looks[stays.last_runs[earlier]],
        history.looks[stays.first_runs[earlier + 1]],
    )
    controls = steps.only(cells.control[steps.cells])
    watched = steps.only(~cells.control[steps.cells])
    detail = _distinct_controls(history, stays, cells)
    moments = []
    for group in _episodes(watched):
        for part in _parts_in_box(group, cells):
            moment = _moment(part, cells, history)
            if _view_changed(moment, controls, detail, cells):
                moment = moment._replace(kind=ChangeKind.VIEW, box=cells.box)
            moments.append(moment)
    settled = _count_by_sample(stays, cells.inside[stays.cells], len(history.sights))
    is_restless = (history.sights == Sight.CLEAR) & (settled < _SETTLED * cells.inside.sum())
    sights = np.where(is_restless, Sight.RESTLESS, history.sights)
    return PlaceRecord(_merged(moments, cells.patch), sights, history.has_detail)


def _count_by_sample(stays: Stays, chosen: np.ndarray, samples: int) -> np.ndarray:
    return _overlapping(stays.firsts[chosen], stays.lasts[chosen] + 1, samples)


def _overlapping(starts: np.ndarray, ends: np.ndarray, length: int) -> np.ndarray:
    opened, closed = (np.bincount(each, minlength=length + 1) for each in (starts, ends))
    return (opened - closed).cumsum()[:length]


def _distinct_controls(history: History, stays: Stays, cells: Cells) -> np.ndarray:
    chosen = cells.control[stays.cells] & is_distinct(history.looks[stays.first_runs])
    return _count_by_sample(stays, chosen, len(history.sights))


def _episodes(steps: _Steps) -> Iterator[_Steps]:
    """Groups of steps that can all have happened at one instant, the largest first."""
    left = np.arange(len(steps.cells))
    while len(left):
        befores, afters = steps.befores[left], steps.afters[left]
        counts = _overlapping(befores, afters, int(afters.max()))
        if counts[instant := counts.argmax()] < _FEWEST_CELLS:
            return
        together = (befores <= instant) & (instant < afters)
        yield steps.only(left[together])
        left = left[~together]


def _parts_in_box(steps: _Steps, cells: Cells) -> Iterator[_Steps]:
    """Patches overhang the box, so a part whose middle is at the edge belongs to a neighbour."""
    watched = np.flatnonzero(~cells.control)
    is_near = (
        cdist(cells.centres[steps.cells], cells.centres[watched], "chebyshev") <= cells.patch / 2
    )
    is_changed = np.isin(watched, steps.cells)
    steps = steps.only((is_near & is_changed).sum(axis=1) >= _DENSE * is_near.sum(axis=1))
    if len(steps.cells) < _FEWEST_CELLS:
        return
    centres = cells.centres[steps.cells]
    labels = fclusterdata(centres, cells.patch, "distance", "chebyshev")
    half = np.divide(cells.box[2:], 2)
    middle, reach = half + cells.box[:2], half - np.minimum(half / 3, cells.patch / 4)
    for label in np.flatnonzero(np.bincount(labels) >= _FEWEST_CELLS):
        own = labels == label
        is_within = (abs(centres[own].mean(axis=0) - middle) <= reach).all()
        is_solid = np.ptp(centres[own], axis=0).min() >= _THINNEST * cells.patch
        if is_within and is_solid and 2 * cells.inside[steps.cells[own]].sum() >= _FEWEST_CELLS:
            yield steps.only(own)


def _moment(steps: _Steps, cells: Cells, history: History) -> Moment:
    before = int(np.quantile(steps.befores, _STRAGGLERS, method="lower"))
    after = int(np.quantile(steps.afters, 1 - _STRAGGLERS, method="higher"))
    centres, watched = cells.centres[steps.cells], np.flatnonzero(~cells.control)
    away = cdist(cells.centres[watched], centres, "chebyshev").min(axis=1)
    around = watched[(cells.patch / 4 < away) & (away <= cells.patch)]
    old = standing_out(steps.old_looks, history.looks_at(around, before))
    new = standing_out(steps.new_looks, history.looks_at(around, after))
    kind = ChangeKind.CHANGED
    if max(old, new) > _CLEARLY_MORE * min(old, new):
        kind = ChangeKind.APPEARED if new > old else ChangeKind.WENT
    (x, y), (width, height) = centres.min(axis=0).tolist(), np.ptp(centres, axis=0).tolist()
    return Moment(kind, before, after, (x, y, width, height))


def _view_changed(moment: Moment, controls: _Steps, detail: np.ndarray, cells: Cells) -> bool:
    during = (controls.befores <= moment.after) & (controls.afters >= moment.before)
    changed = np.unique(controls.cells[during])
    tiles = np.unique(_TILES * cells.centres[changed] // (cells.centres.max(axis=0) + 1), axis=0)
    distinct = detail[max(moment.before - 1, 0) : moment.after + 2].max()
    return bool(len(changed) > _VIEW_SHARE * distinct) and len(tiles) >= _VIEW_TILES


def _merged(moments: list[Moment], near: float) -> list[Moment]:
    """In order. `moments` come largest first, and the largest part of a moment speaks for it."""
    kept: list[Moment] = []
    for moment in moments:
        for place, other in enumerate(kept):
            apart = max(moment.before - other.after, other.before - moment.after)
            if apart < _SAME_MOMENT and _gap(moment.box, other.box) <= near:
                before, after = min(moment.before, other.before), max(moment.after, other.after)
                kept[place] = other._replace(before=before, after=after)
                break
        else:
            kept.append(moment)
    return sorted(kept, key=lambda each: (each.after, each.box))


def _gap(first: Box, second: Box) -> float:
    return max(
        max(first[axis], second[axis])
        - min(first[axis] + first[axis + 2], second[axis] + second[axis + 2])
        for axis in (0, 1)
    )
