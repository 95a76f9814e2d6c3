"""Where paths pass through an area or across a line. Two points are a line, and more an area.

A path runs straight from step to step, so nobody is quick enough to skip a thin area.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from indexing.boxes import Box

SIDES = ("left", "right", "top", "bottom")  # of the picture. Opposites differ in their lowest bit.
NO_SIDE = -1  # it was first, or last, seen inside
# Feet wander by so much of the box's height. Until they are farther off, a pass goes on.
JITTER = 0.15

PASS = np.dtype(
    [
        ("path", "<i8"),
        ("start", "<f8"),  # the number of a step, and the share of the way to the next
        ("end", "<f8"),
        ("came_from", "i1"),  # an index into SIDES
        ("went_to", "i1"),
    ]
)

_NUDGE = np.array([2**0.5, 3**0.5]) * 1e-6  # so that no step is exactly on an edge
_RIM = 1e-3  # by which a box grows, since its own edges count


class Paths(NamedTuple):
    """The steps of one path after another."""

    owners: np.ndarray  # which path each is of
    feet: np.ndarray  # (steps, 2)
    heights: np.ndarray


def box_outline(box: Box) -> np.ndarray:
    x, y, width, height = np.add(box, (-_RIM, -_RIM, 2 * _RIM, 2 * _RIM))
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])


def is_flat(outline: np.ndarray) -> bool:
    """Whether it is a line of less than a pixel, or an area whose corners are all in a row."""
    spread = np.linalg.svd(outline - outline.mean(axis=0), compute_uv=False)
    return bool(spread[0 if len(outline) == 2 else 1] < 0.5)


def paths_inside(area: np.ndarray, paths: Paths) -> np.ndarray:
    """The owners of those that ever are."""
    places, _ = _contacts(area, paths.owners, *_nudged(paths))
    return np.unique(paths.owners[places.astype(int)])


def find_passes(outline: np.ndarray, paths: Paths) -> np.ndarray:
    """Rows of PASS, in the order of the steps: each stay in an area, or each crossing of a line."""
    x, y = _nudged(paths)
    places, sides = _contacts(outline, paths.owners, x, y)
    is_clear = _is_clear(outline, x, y, JITTER * paths.heights)
    is_clear[places[sides == NO_SIDE].astype(int)] = False
    is_first = np.diff(paths.owners, prepend=-1) != 0
    opens = np.flatnonzero(is_clear | is_first)  # each starts a spell, which holds one pass at most
    spells = opens.searchsorted(places, "right") - 1
    first = np.flatnonzero(np.diff(spells, prepend=-1))
    last = np.flatnonzero(np.diff(spells, append=-1))

    passes = np.empty(len(first), PASS)
    passes["path"] = paths.owners[opens[spells[first]]]
    passes["start"], passes["end"] = places[first], places[last]
    passes["came_from"] = sides[first]
    passes["went_to"] = np.where(sides[last] == NO_SIDE, NO_SIDE, sides[last] ^ 1)
    if len(outline) > 2:
        return passes
    # Someone may cross as they come into view or leave it, but not by standing on the line.
    closes = np.append(opens, len(x))[spells[first] + 1]
    has_moved = is_clear[opens[spells[first]]] | np.append(is_clear & ~is_first, False)[closes]
    return passes[has_moved & (passes["came_from"] != passes["went_to"])]


def _nudged(paths: Paths) -> tuple[np.ndarray, np.ndarray]:
    return paths.feet[:, 0] + _NUDGE[0], paths.feet[:, 1] + _NUDGE[1]


def _edges(outline: np.ndarray) -> Iterator[tuple[float, float, float, float]]:
    """The x and y of each one's start, and how far it goes across and down."""
    runs = np.roll(outline, -1, axis=0) - outline
    return map(tuple, np.c_[outline, runs][: len(outline) if len(outline) > 2 else 1].tolist())


def _contacts(
    outline: np.ndarray, owners: np.ndarray, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In order: where an edge is crossed, and from which side, and the steps inside, from none."""
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    beyond = (x < left).view("u1") | (x > right).view("u1") << 1
    beyond |= (y < top).view("u1") << 2 | (y > bottom).view("u1") << 3
    moves = np.flatnonzero((beyond[:-1] & beyond[1:] == 0) & (owners[:-1] == owners[1:]))
    ends = [(x[at], y[at]) for at in (moves, moves + 1)]

    inside = np.flatnonzero(beyond == 0)
    inside = inside[_is_inside(outline, x[inside], y[inside])]
    places, sides = [inside.astype(float)], [np.full(len(inside), NO_SIDE)]
    for start_x, start_y, across, down in _edges(outline):
        before, after = (across * (y - start_y) - down * (x - start_x) for x, y in ends)
        over = np.flatnonzero((before > 0) != (after > 0))
        share, at = before[over] / (before[over] - after[over]), moves[over]
        met_x, met_y = (axis[at] + share * (axis[at + 1] - axis[at]) for axis in (x, y))
        along = (met_x - start_x) * across + (met_y - start_y) * down
        is_met = (along >= 0) & (along <= across**2 + down**2)
        places.append((at + share)[is_met])
        sides.append((_side_facing(-down, across) ^ (before[over] <= 0))[is_met])
    order = np.argsort(all_places := np.concatenate(places), kind="stable")
    return all_places[order], np.concatenate(sides)[order]


def _side_facing(across: float, down: float) -> int:
    return int(across > 0) if abs(across) >= abs(down) else 2 + int(down > 0)


def _is_inside(outline: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """By whether the edges to the right of a point are odd in number."""
    is_odd = np.zeros(len(x), bool)
    for start_x, start_y, across, down in _edges(outline) if len(outline) > 2 else ():
        if down:
            is_level = (start_y > y) != (start_y + down > y)
            is_odd ^= is_level & (x < start_x + (y - start_y) * (across / down))
    return is_odd


def _is_clear(outline: np.ndarray, x: np.ndarray, y: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Whether each point is farther than its gap from every edge."""
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    is_clear = (x + gaps < left) | (x - gaps > right) | (y + gaps < top) | (y - gaps > bottom)
    near = np.flatnonzero(~is_clear)
    x, y, least = x[near], y[near], np.full(len(near), np.inf)
    for start_x, start_y, across, down in _edges(outline):
        dx, dy = x - start_x, y - start_y
        share = ((dx * across + dy * down) / (across**2 + down**2 or 1)).clip(0, 1)
        least = np.minimum(least, (dx - share * across) ** 2 + (dy - share * down) ** 2)
    is_clear[near] = least > gaps[near] ** 2
    return is_clear
