"""Redraws a query at several sizes and poses, and describes its patches once for all forests.

The query's own coordinates have their origin at the centre of the box, and a unit of one "size",
a mean of its sides. A pose is the 2x2 matrix that takes them to pixels.
"""

import itertools
import math
from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.codes import PROBE_FINENESS
from indexing.engine.descriptor import describe, gains
from indexing.engine.grid import PATCH, glcm_contrast, halve, make_level
from indexing.engine.profiles import Profile
from search.engine.boxes import Box, QueryError, check_query
from search.engine.threads import in_parallel
from search.engine.tuning import TUNING, Tuning

SIZES_PER_OCTAVE = 3
_TURNS = 12
_MAX_VIEW_SIDE = 400


class Query(NamedTuple):
    # Per patch
    probes: np.ndarray  # int16 (patches, 64)
    commonness: np.ndarray  # float32
    tones: np.ndarray  # int8 (patches, 6)
    spots: np.ndarray  # float32 (patches, 2), in the query's coordinates
    textured: np.ndarray  # bool: the index would have stored it
    views: np.ndarray  # int32: the view that it was cut from
    # Per view
    poses: np.ndarray  # float32 (views, 4)
    grids: np.ndarray  # int32 (views, 3): where its grid starts in `cells`, rows, columns
    cells: np.ndarray  # int32: the patch at each point of each grid, or -1
    # The patches that go through the forests
    voters: np.ndarray  # int32
    half_width: float
    half_height: float
    largest: float  # the size of the largest view, in pixels
    even_gain: float
    odd_gain: float


class _View(NamedTuple):
    probes: np.ndarray
    commonness: np.ndarray
    tones: np.ndarray
    spots: np.ndarray
    textured: np.ndarray
    inside: np.ndarray  # bool (rows, columns)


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
    # Leaning on the short side keeps a long word tall enough to read.
    size = min(width, height) ** tuning.thin * max(width, height) ** (1 - tuning.thin)
    size = max(size, max(width, height) * 2 * tuning.smallest / _MAX_VIEW_SIDE)
    half = np.array([width, height]) / (2 * size)
    sizes = tuning.smallest * 2 ** (np.arange(tuning.sizes) / SIZES_PER_OCTAVE)
    useful = (sizes <= tuning.upsample * size) & (2 * half.max() * sizes <= _MAX_VIEW_SIDE)
    sizes = sizes[: max(useful.sum(), SIZES_PER_OCTAVE + 1)]
    sources = _sources(pixels, np.array([x + width / 2, y + height / 2]), size, half, sizes[0])
    shapes, turns = _shapes(tuning), _turns(any_orientation)
    plans = [
        (number, view_size * turn @ shape)
        for number, view_size in enumerate(sizes)
        for turn, shape in itertools.product(turns, shapes if number < tuning.shaped else shapes[:1])
    ]
    views = in_parallel(lambda plan: _draw_view(sources, plan[1], half, profile, tuning), plans)
    probes, commonness, tones, spots, textured = map(
        np.concatenate, list(zip(*views, strict=True))[:5]
    )
    if not textured.any():
        raise QueryError("There is nothing in the box to match: it has too little contrast.")
    view_of = np.repeat(np.arange(len(views), dtype=np.int32), [len(v.spots) for v in views])
    inside = np.concatenate([view.inside.ravel() for view in views])
    starts = np.cumsum([0] + [view.inside.size for view in views[:-1]])
    size_of = np.array([number for number, _ in plans])[view_of]
    return Query(
        probes, commonness, tones, spots, textured, view_of,
        np.array([pose.ravel() for _, pose in plans], np.float32),
        np.c_[starts, [view.inside.shape for view in views]].astype(np.int32),
        np.where(inside, np.cumsum(inside) - 1, -1).astype(np.int32),
        _choose_voters(commonness, textured, size_of, tuning.voters * len(turns)),
        *half.tolist(), float(sizes[-1]), *gains(),
    )  # fmt: skip


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _shapes(tuning: Tuning) -> list[np.ndarray]:
    stretch = np.diag(np.exp([tuning.stretch, -tuning.stretch]))
    shapes = [np.eye(2)]
    if tuning.lean:
        shapes += [_rotation(tuning.lean), _rotation(-tuning.lean)]
    if tuning.stretch:
        shapes += [stretch, np.linalg.inv(stretch)]
    return shapes


def _turns(any_orientation: bool) -> list[np.ndarray]:
    if not any_orientation:
        return [np.eye(2)]
    turns = [_rotation(2 * math.pi * turn / _TURNS) for turn in range(_TURNS)]
    return turns + [turn @ np.diag([-1, 1]) for turn in turns]


class _Source(NamedTuple):
    pixels: np.ndarray
    centre: np.ndarray
    size: float


def _sources(
    pixels: np.ndarray, centre: np.ndarray, size: float, half: np.ndarray, smallest: float
) -> list[_Source]:
    """The box and its surroundings, halved again and again."""
    reach = (half + PATCH / smallest) * size
    left, top = np.maximum(centre - reach, 0).astype(int)
    right, bottom = np.ceil(centre + reach).astype(int)
    sources = [_Source(np.ascontiguousarray(pixels[top:bottom, left:right]), centre - (left, top), size)]
    while sources[-1].size > 2 * smallest and min(sources[-1].pixels.shape[:2]) >= 2:
        crop, centre, size = sources[-1]
        sources.append(_Source(halve(crop), centre / 2, size / 2))
    return sources


def _draw_view(
    sources: list[_Source], pose: np.ndarray, half: np.ndarray, profile: Profile, tuning: Tuning
) -> _View:
    size, inverse = math.sqrt(abs(np.linalg.det(pose))), np.linalg.inv(pose)
    limit = np.maximum(half - tuning.inset / size, (tuning.stride + 0.5) / size)
    columns, rows = (np.abs(pose) @ limit // tuning.stride).astype(int)
    steps = np.mgrid[-rows : rows + 1, -columns : columns + 1][::-1].transpose(1, 2, 0)
    spots = (steps * tuning.stride) @ inverse.T
    inside = (np.abs(spots) <= limit).all(axis=2)
    canvas = 2 * tuning.stride * np.array([columns, rows]) + PATCH

    # Drawn at twice the size and then halved, as the footage's pyramid is.
    source = next((s for s in sources if s.size <= 2.5 * size), sources[-1])
    zoom = 2 if source.size > 1.1 * size else 1
    linear = inverse * source.size / zoom
    offset = source.centre - 0.5 - linear @ (canvas * zoom / 2 - 0.5)
    drawn = cv2.warpAffine(
        source.pixels, np.c_[linear, offset], (canvas * zoom).tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE,
    )  # fmt: skip
    level, _ = make_level(halve(drawn) if zoom == 2 else drawn)
    corners = ((steps[inside] + (columns, rows)) * tuning.stride).astype(np.int32)
    shapes, commonness, tones = describe(level, corners)
    return _View(
        np.rint(shapes * PROBE_FINENESS).astype(np.int16),
        commonness,
        tones,
        spots[inside].astype(np.float32),
        glcm_contrast(level.luma, tuning.stride)[inside] >= tuning.flat,
        inside,
    )


def _choose_voters(
    commonness: np.ndarray, textured: np.ndarray, size_of: np.ndarray, per_size: int
) -> np.ndarray:
    """A sample of each size's patches that favours the distinctive ones."""
    lots = commonness + np.random.default_rng(0).gumbel(size=len(commonness))
    voters = []
    for size in range(size_of[-1] + 1):
        eligible = np.flatnonzero(textured & (size_of == size))
        voters.append(eligible[np.argsort(lots[eligible])[:per_size]])
    return np.sort(np.concatenate(voters)).astype(np.int32)
