"""Redraws a query at several sizes and poses, and describes its patches once for all forests.

The query's own coordinates have their origin at the centre of the box, and a unit of one "size",
a mean of its sides. A pose is the 2x2 matrix that takes them to pixels.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from indexing.boxes import Box
from indexing.engine.codes import PROBE_FINENESS
from indexing.engine.descriptor import describe, gains, polarity_cost
from indexing.engine.grid import DIMMEST, PATCH, glcm_contrast, halve, make_level
from indexing.engine.kernels import kernel
from indexing.engine.profiles import DefaultProfile
from indexing.engine.threads import in_parallel
from search.engine.parameters import SearchParameters

_SIZES_PER_OCTAVE = 3
_FINE_GRID_BELOW = 30  # pixels; the patches of a larger view are farther apart
_MIN_STRIDE, _MAX_STRIDE = 2, 4  # pixels between a view's patches
_MAX_VIEW_SIDE = 320  # pixels
_SHORT_SIDE_WEIGHT = 0.6  # in the geometric mean that is a box's size
_MAX_SHRINKING = 2.5  # from a source to a view; bilinear sampling would alias beyond it
_SUPERSAMPLE_FROM = 1.1  # times the view's size
_SIZE_OFFSET = 1000  # beyond any sampling key, so that one sort is by size and then by key
_TURNS = 16  # of a query in any orientation
_FAINT = 0.05  # of the query's highest contrast
_BELOW_USUAL = 0.25  # of its median contrast


class Query(NamedTuple):
    # Per patch
    probes: np.ndarray  # int16 (patches, 64)
    commonness: np.ndarray  # float32
    tones: np.ndarray  # int8 (patches, 6)
    centres: np.ndarray  # float32 (patches, 2), in the query's coordinates
    textured: np.ndarray  # bool: an index would have stored it
    views: np.ndarray  # int32: the view that it was cut from
    # Per view
    poses: np.ndarray  # float32 (views, 4)
    grids: np.ndarray  # int32 (views, 4): its start in `points`, rows, columns and stride
    points: np.ndarray  # int32: the patch at each point of each grid, or -1
    # The patches that may go through a tree. However few are taken from the front, they are fair.
    voters: np.ndarray  # int32
    breadth: int  # how many times as many voters as an upright query it needs
    half_width: float
    half_height: float
    largest: float  # the size of the largest view, in pixels
    even_gain: float
    odd_gain: float
    polarity_cost: float


class _Source(NamedTuple):
    pixels: np.ndarray
    centre: np.ndarray
    size: float


class _View(NamedTuple):
    descriptors: np.ndarray
    commonness: np.ndarray
    tones: np.ndarray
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
    sources = _pyramid(pixels, np.array([x + width / 2, y + height / 2]), size, half, sizes[0])
    unit_poses = _unit_poses(parameters, any_orientation)
    poses = (sizes[:, None, None, None] * unit_poses).reshape(-1, 2, 2)
    plans = list(zip(sizes.repeat(len(unit_poses)).tolist(), poses, strict=True))
    # The largest go first, so that the threads finish together.
    views = in_parallel(
        lambda plan: _draw_view(sources, *plan, half, parameters.inset), plans[::-1]
    )
    views.reverse()

    descriptors, commonness, tones, centres, contrast = (
        np.concatenate([view[field] for view in views])
        for field in range(_View._fields.index("inside"))
    )
    # A lamp in the box raises its highest contrast, but not its median.
    usual = max(_BELOW_USUAL * np.median(contrast), DIMMEST * profile.min_contrast)
    textured = contrast >= min(profile.min_contrast, _FAINT * contrast.max(), usual)
    view_of = np.repeat(np.arange(len(views), dtype=np.int32), [len(v.centres) for v in views])
    inside = np.concatenate([view.inside.ravel() for view in views])
    starts = np.cumsum([0] + [view.inside.size for view in views[:-1]])
    eccentricity = ((centres / half) ** 2).max(axis=1)
    return Query(
        np.rint(descriptors * PROBE_FINENESS).astype(np.int16),
        commonness, tones, centres, textured, view_of,
        poses.reshape(-1, 4).astype(np.float32),
        np.c_[starts, [(*view.inside.shape, view.stride) for view in views]].astype(np.int32),
        np.where(inside, np.cumsum(inside) - 1, -1).astype(np.int32),
        _rank_voters(commonness + eccentricity, textured, view_of // len(unit_poses)),
        _TURNS if any_orientation else 1,
        half[0], half[1], sizes[-1], *gains(), polarity_cost(),
    )  # fmt: skip


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _unit_poses(parameters: SearchParameters, any_orientation: bool) -> np.ndarray:
    """The poses of size 1. The descriptor itself bridges the gaps between them."""
    stretched = [np.diag(np.exp([by, -by])) for by in (0, parameters.stretch, -parameters.stretch)]
    if not any_orientation:
        return np.array(
            [*stretched, _rotation(parameters.rotation), _rotation(-parameters.rotation)]
        )
    turns = [_rotation(2 * math.pi * turn / _TURNS) for turn in range(_TURNS)]
    flips = np.eye(2), np.diag([-1, 1])
    return np.array([turn @ flip @ form for turn in turns for flip in flips for form in stretched])


def _pyramid(
    pixels: np.ndarray, centre: np.ndarray, size: float, half: np.ndarray, smallest: float
) -> list[_Source]:
    """The box and its surroundings, halved again and again."""
    extent = (half + PATCH / smallest) * size
    left, top = np.maximum(centre - extent, 0).astype(int)
    right, bottom = np.ceil(centre + extent).astype(int)
    crop = np.ascontiguousarray(pixels[top:bottom, left:right])
    sources = [_Source(crop, centre - (left, top), size)]
    while sources[-1].size > 2 * smallest and min(sources[-1].pixels.shape[:2]) >= 2:
        crop, centre, size = sources[-1]
        sources.append(_Source(halve(crop), centre / 2, size / 2))
    return sources


def _draw_view(
    sources: list[_Source], size: float, pose: np.ndarray, half: np.ndarray, inset: float
) -> _View:
    stride = min(_MIN_STRIDE + int(size / _FINE_GRID_BELOW), _MAX_STRIDE)
    # A view smaller than its source is drawn at twice the size and halved, as the footage is.
    source = next((each for each in sources if each.size <= _MAX_SHRINKING * size), sources[-1])
    zoom = 2 if source.size > _SUPERSAMPLE_FROM * size else 1
    inside, corners, centres, warp, canvas = _make_grid(
        pose, half, inset / size, stride, source.centre, source.size, zoom
    )
    backwards = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    drawn = cv2.warpAffine(source.pixels, warp, canvas, None, backwards, cv2.BORDER_REPLICATE)
    level, _ = make_level(halve(drawn) if zoom == 2 else drawn)
    contrast = glcm_contrast(level.luma, stride)[inside]
    return _View(*describe(level, corners), centres, contrast, inside, stride)


@kernel
def _make_grid(
    pose: np.ndarray,
    half: np.ndarray,
    inset: float,
    stride: int,
    centre: np.ndarray,
    size: float,
    zoom: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, tuple[int, int]]:
    """A view's points in the box, their patches' corners and centres, and its canvas's warp."""
    a, b, c, d = pose[0, 0], pose[0, 1], pose[1, 0], pose[1, 1]
    determinant = a * d - b * c
    # However thin the box, it has a point on each side of its centre.
    least = (stride + 0.5) / np.sqrt(abs(determinant))
    extent_u, extent_v = max(half[0] - inset, least), max(half[1] - inset, least)
    across = int((abs(a) * extent_u + abs(b) * extent_v) / stride)
    down = int((abs(c) * extent_u + abs(d) * extent_v) / stride)
    inside, count = np.empty((2 * down + 1, 2 * across + 1), np.bool_), 0
    corners, centres = np.empty((inside.size, 2), np.int32), np.empty((inside.size, 2), np.float32)
    for row in range(2 * down + 1):
        for column in range(2 * across + 1):
            x, y = (column - across) * stride, (row - down) * stride
            u, v = (d * x - b * y) / determinant, (a * y - c * x) / determinant
            inside[row, column] = abs(u) <= extent_u and abs(v) <= extent_v
            corners[count, 0], corners[count, 1] = column * stride, row * stride
            centres[count, 0], centres[count, 1] = u, v
            count += inside[row, column]
    width, height = zoom * (2 * across * stride + PATCH), zoom * (2 * down * stride + PATCH)
    warp, scale = np.empty((2, 3)), size / zoom / determinant
    warp[0, 0], warp[0, 1], warp[1, 0], warp[1, 1] = d * scale, -b * scale, -c * scale, a * scale
    for axis in range(2):
        middle = warp[axis, 0] * (width - 1) / 2 + warp[axis, 1] * (height - 1) / 2
        warp[axis, 2] = centre[axis] - 0.5 - middle  # OpenCV's origin is a pixel's centre
    return inside, corners[:count], centres[:count], warp, (width, height)


def _rank_voters(costs: np.ndarray, textured: np.ndarray, size_of: np.ndarray) -> np.ndarray:
    """The sizes take turns, and each is sampled to favour its distinctive, central patches."""
    keys = costs + np.random.default_rng(0).gumbel(size=len(costs))
    eligible = np.flatnonzero(textured)
    eligible = eligible[np.argsort(keys[eligible] + _SIZE_OFFSET * size_of[eligible])]
    sizes = size_of[eligible]
    turn = np.arange(len(eligible)) - np.searchsorted(sizes, sizes)
    return eligible[np.argsort(turn, kind="stable")].astype(np.int32)
