"""Redraws a query at several sizes and poses, and describes its patches once for all forests.

The query's own coordinates have their origin at the centre of the box, and a unit of one "size",
a mean of its sides. A pose is the 2x2 matrix that takes them to pixels.
"""

import math
from typing import NamedTuple

import numpy as np

from indexing.boxes import Box
from indexing.engine.descriptor import Network, describe, network
from indexing.engine.grid import DIMMEST, PATCH, glcm_contrast
from indexing.engine.kernels import kernel
from indexing.engine.profiles import DefaultProfile
from indexing.engine.threads import in_parallel
from indexing.engine.traits import commonness_of
from search.engine.parameters import SearchParameters
from search.engine.rendering import (
    QuerySource,
    crop_size,
    crop_with_context,
    render,
    smoothed,
    source_pyramid,
)
from search.engine.sorting import counting_argsort

_SIZES_PER_OCTAVE = 3
_FINE_GRID_BELOW = 30  # pixels; the patches of a larger view are farther apart
_MIN_STRIDE, _MAX_STRIDE = 2, 4  # pixels between a view's patches
_MAX_VIEW_SIDE = 320  # pixels
_SHORT_SIDE_WEIGHT = 0.6  # in the geometric mean that is a box's size
_TURNS, _BREADTH = 12, 4.0  # of a query in any orientation
# Waits are ranked by whole numbers: so many to each unit of their logarithm, from the shortest.
_WAIT_STEPS, _SHORTEST_WAIT, _WAITS = 32, -6, 1024
_FAINT = 0.05  # of the query's highest contrast
_BELOW_USUAL = 0.25  # of its median contrast


class Query(NamedTuple):
    # Per patch
    probes: np.ndarray  # int8 (patches, 64)
    keys: np.ndarray  # int8 (patches, 16)
    traits: np.ndarray  # int32
    centres: np.ndarray  # float32 (patches, 2), in the query's coordinates
    textured: np.ndarray  # bool: an index would have stored it
    views: np.ndarray  # int32: the view that it was cut from
    # Per view
    poses: np.ndarray  # float32 (views, 4)
    grids: np.ndarray  # int32 (views, 4): its start in `points`, rows, columns and stride
    points: np.ndarray  # int32: the patch at each point of each grid, or -1 as all round its edge
    # The patches that may go through a tree. However few are taken from the front, they are fair.
    voters: np.ndarray  # int32
    breadth: float  # how many times as many voters as an upright query it needs
    half_width: float
    half_height: float
    largest: float  # the size of the largest view, in pixels
    gain: float
    chance: float
    crop: np.ndarray  # RGB: the box with what is round it, for re-ranking


class _View(NamedTuple):
    probes: np.ndarray
    keys: np.ndarray
    traits: np.ndarray
    centres: np.ndarray
    contrast: np.ndarray
    inside: np.ndarray  # bool (rows, columns): the points of its grid that have a patch
    stride: int


def draw_views(
    pixels: np.ndarray,
    box: Box,
    profile: DefaultProfile,
    any_orientation: bool,
    parameters: SearchParameters,
) -> Query:
    x, y, width, height = box
    short, long = sorted((width, height))
    # Leaning on the short side keeps a long word tall enough to read. An octave of views must fit.
    size = max(
        short**_SHORT_SIDE_WEIGHT * long ** (1 - _SHORT_SIDE_WEIGHT),
        long * 2 * parameters.smallest / _MAX_VIEW_SIDE,
    )
    half = np.array([width, height]) / (2 * size)
    sizes = parameters.smallest * 2 ** (np.arange(parameters.sizes) / _SIZES_PER_OCTAVE)
    useful = (sizes <= parameters.max_enlargement * size) & (sizes * long / size <= _MAX_VIEW_SIDE)
    sizes = sizes[: max(useful.sum(), _SIZES_PER_OCTAVE + 1)]
    sources = source_pyramid(
        pixels, np.array([x + width / 2, y + height / 2]), size, half, sizes[0]
    )
    poses = np.array(
        [each * _unit_poses(parameters, any_orientation, n) for n, each in enumerate(sizes)]
    )

    def draw(number: int) -> list[_View]:
        side = float(sizes[number])
        stride = min(_MIN_STRIDE + int(side / _FINE_GRID_BELOW), _MAX_STRIDE)
        source, inset = smoothed(sources, side), parameters.inset / side
        return _draw_views(source, poses[number], half, inset, stride, network())

    # The largest go first, so that the threads finish together.
    views = [view for own in in_parallel(draw, range(len(sizes))[::-1])[::-1] for view in own]
    probes, keys, traits, centres, contrast = (
        np.concatenate([view[field] for view in views])
        for field in range(_View._fields.index("inside"))
    )
    # A lamp in the box raises its highest contrast, but not its median.
    usual = max(_BELOW_USUAL * np.median(contrast), DIMMEST * profile.min_contrast)
    textured = contrast >= min(profile.min_contrast, _FAINT * contrast.max(), usual)
    view_of = np.repeat(np.arange(len(views), dtype=np.int32), [len(v.centres) for v in views])
    inside = np.concatenate([view.inside.ravel() for view in views])
    starts = np.cumsum([0] + [view.inside.size for view in views[:-1]])
    luck = np.random.default_rng(0).gumbel(size=len(traits))
    return Query(
        probes, keys, traits, centres, textured, view_of,
        poses.reshape(-1, 4).astype(np.float32),
        np.c_[starts, [(*view.inside.shape, view.stride) for view in views]].astype(np.int32),
        np.where(inside, np.cumsum(inside) - 1, -1).astype(np.int32),
        _rank_voters(traits, centres / half, luck, textured, view_of // poses.shape[1]),
        _BREADTH if any_orientation else 1.0,
        half[0], half[1], sizes[-1], network().gain, network().chance,
        crop_with_context(pixels, box, crop_size(box)),
    )  # fmt: skip


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _unit_poses(parameters: SearchParameters, any_orientation: bool, number: int) -> np.ndarray:
    """The poses of size 1 for the `number`th size. The descriptor bridges the gaps between them."""
    if any_orientation:  # every other size turns half a step further
        angles = 2 * math.pi * (np.arange(_TURNS) + number % 2 / 2) / _TURNS
        return np.array([_rotation(by) @ np.diag([flip, 1]) for by in angles for flip in (1, -1)])
    stretched = [np.diag(np.exp([by, -by])) for by in (0, parameters.stretch, -parameters.stretch)]
    return np.array([*stretched, _rotation(parameters.rotation), _rotation(-parameters.rotation)])


@kernel
def _draw_views(
    source: QuerySource,
    poses: np.ndarray,
    half: np.ndarray,
    inset: float,
    stride: int,
    net: Network,
) -> list[_View]:
    views = []
    for pose in poses:
        inside, corners, centres = _make_grid(pose, half, inset, stride)
        rows, columns = inside.shape[0] - 2, inside.shape[1] - 2
        level = render(source, pose, (rows - 1) * stride + PATCH, (columns - 1) * stride + PATCH)
        everywhere, contrast = glcm_contrast(level.luma, stride), np.empty(len(corners), np.float32)
        for at in range(len(corners)):
            contrast[at] = everywhere[corners[at, 1] // stride, corners[at, 0] // stride]
        _, probes, keys, traits = describe(level, corners, net)
        views.append(_View(probes, keys, traits, centres, contrast, inside, stride))
    return views


@kernel
def _make_grid(
    pose: np.ndarray, half: np.ndarray, inset: float, stride: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which of a view's points are in the box, and those patches' corners and centres."""
    a, b, c, d = pose[0, 0], pose[0, 1], pose[1, 0], pose[1, 1]
    determinant = a * d - b * c
    # However thin the box, it has a point on each side of its centre.
    least = (stride + 0.5) / np.sqrt(abs(determinant))
    extent_u, extent_v = max(half[0] - inset, least), max(half[1] - inset, least)
    across = int((abs(a) * extent_u + abs(b) * extent_v) / stride)
    down = int((abs(c) * extent_u + abs(d) * extent_v) / stride)
    inside, count = np.zeros((2 * down + 3, 2 * across + 3), np.bool_), 0
    corners, centres = np.empty((inside.size, 2), np.int32), np.empty((inside.size, 2), np.float32)
    for row in range(2 * down + 1):
        for column in range(2 * across + 1):
            x, y = (column - across) * stride, (row - down) * stride
            u, v = (d * x - b * y) / determinant, (a * y - c * x) / determinant
            inside[row + 1, column + 1] = abs(u) <= extent_u and abs(v) <= extent_v
            corners[count, 0], corners[count, 1] = column * stride, row * stride
            centres[count, 0], centres[count, 1] = u, v
            count += inside[row + 1, column + 1]
    return inside, corners[:count], centres[:count]


@kernel
def _rank_voters(
    traits: np.ndarray,
    places: np.ndarray,
    luck: np.ndarray,
    textured: np.ndarray,
    sizes: np.ndarray,
) -> np.ndarray:
    """The sizes have equal shares, and each is sampled to favour its distinctive, central patches.

    Every patch waits a random time for its turn, which is shorter the greater its share is.
    """
    eligible = np.flatnonzero(textured)
    merits, totals = np.empty(len(eligible)), np.zeros(sizes[-1] + 1)
    for at, patch in enumerate(eligible):
        eccentricity = max(places[patch, 0] ** 2, places[patch, 1] ** 2)
        merits[at] = -commonness_of(traits[patch]) - eccentricity
        totals[sizes[patch]] += np.exp(merits[at])
    waits = np.empty(len(eligible), np.uint32)
    for at, patch in enumerate(eligible):
        log_wait = np.log(totals[sizes[patch]]) - merits[at] - luck[patch]
        waits[at] = min(max(_WAIT_STEPS * (log_wait - _SHORTEST_WAIT), 0), _WAITS - 1)
    return eligible[counting_argsort(waits, np.arange(len(eligible)), _WAITS)].astype(np.int32)
