"""Redraws a query at several sizes and poses, and describes its patches once for all forests.

The query's own coordinates have their origin at the centre of the box, and a unit of one "size",
a mean of its sides. A pose is the 2x2 matrix that takes them to pixels.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.codes import PROBE_FINENESS
from indexing.engine.descriptor import describe, gains
from indexing.engine.grid import PATCH, glcm_contrast, halve, make_level
from indexing.engine.profiles import Profile
from search.engine.boxes import Box, check_query
from search.engine.threads import in_parallel
from search.engine.tuning import TUNING, Tuning

_SIZES_PER_OCTAVE = 3
_FINE_GRID_BELOW = 30  # pixels; the patches of a larger view are farther apart
_MAX_VIEW_SIDE = 320
_TURNS = 16
_FAINT = 0.05  # of the query's highest contrast


class Query(NamedTuple):
    # Per patch
    probes: np.ndarray  # int16 (patches, 64)
    commonness: np.ndarray  # float32
    tones: np.ndarray  # int8 (patches, 6)
    spots: np.ndarray  # float32 (patches, 2), in the query's coordinates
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


class _Source(NamedTuple):
    pixels: np.ndarray
    centre: np.ndarray
    size: float


class _View(NamedTuple):
    probes: np.ndarray
    commonness: np.ndarray
    tones: np.ndarray
    spots: np.ndarray
    contrast: np.ndarray
    inside: np.ndarray  # bool (rows, columns): the points of its grid that have a patch
    stride: int


def prepare_query(
    pixels: np.ndarray,
    box: Box | None,
    profile: Profile,
    *,
    any_orientation: bool = False,
    tuning: Tuning = TUNING,
) -> Query:
    """`pixels` is RGB. `any_orientation` adds all rotations and the mirror image."""
    x, y, width, height = check_query(pixels, box)
    short, long = sorted((width, height))
    # Leaning on the short side keeps a long word tall enough to read.
    size = max(short**0.6 * long**0.4, long * 2 * tuning.smallest / _MAX_VIEW_SIDE)
    half = np.array([width, height]) / (2 * size)
    sizes = tuning.smallest * 2 ** (np.arange(tuning.sizes) / _SIZES_PER_OCTAVE)
    useful = (sizes <= tuning.max_enlargement * size) & (sizes * long / size <= _MAX_VIEW_SIDE)
    sizes = sizes[: max(useful.sum(), _SIZES_PER_OCTAVE + 1)]
    sources = _sources(pixels, np.array([x + width / 2, y + height / 2]), size, half, sizes[0])
    shapes = _shapes(tuning, any_orientation)
    poses = (sizes[:, None, None, None] * shapes).reshape(-1, 2, 2)
    views = in_parallel(lambda pose: _draw_view(sources, pose, half, tuning.inset), poses)

    probes, commonness, tones, spots, contrast = (
        np.concatenate([view[field] for view in views]) for field in range(5)
    )
    textured = contrast >= min(profile.min_contrast, _FAINT * contrast.max())
    view_of = np.repeat(np.arange(len(views), dtype=np.int32), [len(v.spots) for v in views])
    inside = np.concatenate([view.inside.ravel() for view in views])
    starts = np.cumsum([0] + [view.inside.size for view in views[:-1]])
    outwardness = ((spots / half) ** 2).max(axis=1)
    return Query(
        probes, commonness, tones, spots, textured, view_of,
        poses.reshape(-1, 4).astype(np.float32),
        np.c_[starts, [(*view.inside.shape, view.stride) for view in views]].astype(np.int32),
        np.where(inside, np.cumsum(inside) - 1, -1).astype(np.int32),
        _rank_voters(commonness + outwardness, textured, view_of // len(shapes)),
        _TURNS if any_orientation else 1,
        *half.tolist(), float(sizes[-1]), *gains(),
    )  # fmt: skip


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _shapes(tuning: Tuning, any_orientation: bool) -> np.ndarray:
    """The poses of size 1. The descriptor itself bridges the gaps between them."""
    stretched = [np.diag(np.exp([by, -by])) for by in (0, tuning.stretch, -tuning.stretch)]
    if not any_orientation:
        return np.array([*stretched, _rotation(tuning.lean), _rotation(-tuning.lean)])
    turns = [_rotation(2 * math.pi * turn / _TURNS) for turn in range(_TURNS)]
    flips = np.eye(2), np.diag([-1, 1])
    return np.array(
        [turn @ flip @ shape for turn in turns for flip in flips for shape in stretched]
    )


def _sources(
    pixels: np.ndarray, centre: np.ndarray, size: float, half: np.ndarray, smallest: float
) -> list[_Source]:
    """The box and its surroundings, halved again and again."""
    reach = (half + PATCH / smallest) * size
    left, top = np.maximum(centre - reach, 0).astype(int)
    right, bottom = np.ceil(centre + reach).astype(int)
    crop = np.ascontiguousarray(pixels[top:bottom, left:right])
    sources = [_Source(crop, centre - (left, top), size)]
    while sources[-1].size > 2 * smallest and min(sources[-1].pixels.shape[:2]) >= 2:
        crop, centre, size = sources[-1]
        sources.append(_Source(halve(crop), centre / 2, size / 2))
    return sources


def _draw_view(sources: list[_Source], pose: np.ndarray, half: np.ndarray, inset: float) -> _View:
    (a, b), (c, d) = pose.tolist()
    determinant = a * d - b * c
    size, inverse = math.sqrt(abs(determinant)), np.array([[d, -b], [-c, a]]) / determinant
    stride = min(2 + int(size / _FINE_GRID_BELOW), 4)
    limit = np.maximum(half - inset / size, (stride + 0.5) / size)
    columns, rows = (np.abs(pose) @ limit // stride).astype(int).tolist()
    corners = stride * np.indices((2 * rows + 1, 2 * columns + 1), np.int32)[::-1].transpose(
        1, 2, 0
    )
    spots = (corners - corners[rows, columns]) @ inverse.T
    inside = (np.abs(spots) <= limit).all(axis=2)

    # A view smaller than its source is drawn at twice the size and halved, as the footage is.
    source = next((each for each in sources if each.size <= 2.5 * size), sources[-1])
    zoom = 2 if source.size > 1.1 * size else 1
    canvas = zoom * (corners[-1, -1] + PATCH)
    linear = inverse * (source.size / zoom)
    offset = source.centre - 0.5 - linear @ (canvas / 2 - 0.5)
    drawn = cv2.warpAffine(
        source.pixels,
        np.column_stack((linear, offset)),
        canvas.tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    level, _ = make_level(halve(drawn) if zoom == 2 else drawn)
    shapes, commonness, tones = describe(level, corners[inside])
    probes = np.rint(shapes * PROBE_FINENESS).astype(np.int16)
    contrast = glcm_contrast(level.luma, stride)[inside]
    return _View(
        probes, commonness, tones, spots[inside].astype(np.float32), contrast, inside, stride
    )


def _rank_voters(dullness: np.ndarray, textured: np.ndarray, size_of: np.ndarray) -> np.ndarray:
    """The sizes take turns, and each draws lots that favour its distinctive, central patches."""
    lots = dullness + np.random.default_rng(0).gumbel(size=len(dullness))
    eligible = np.flatnonzero(textured)
    eligible = eligible[np.argsort(lots[eligible] + 1000 * size_of[eligible])]
    sizes = size_of[eligible]
    turn = np.arange(len(eligible)) - np.searchsorted(sizes, sizes)
    return eligible[np.argsort(turn, kind="stable")].astype(np.int32)
