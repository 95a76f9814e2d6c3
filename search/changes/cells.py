"""Chooses the cells of the index's grid that are watched for a box."""

from typing import NamedTuple

import numpy as np

from indexing.boxes import Box
from indexing.engine.grid import COLUMNS, PATCH, ROWS, STEP, cell_of

_MOST_IN_BOX = 1200  # cells of the finest level watched, so a large box is watched more coarsely
_LEVELS = 2  # a soft edge is plain on one level, and sharp on the next
_CONTROLS = 200  # on each level
_AREA_OF_CELL = 2 * STEP**2  # the grid is a chessboard
_cell_of = cell_of.py_func  # type: ignore[attr-defined]  # uncompiled, it takes arrays


class Cells(NamedTuple):
    """Those in and just around the box, and controls from the rest of the picture.

    What changes the controls too is the light or the camera, and not a thing in the box. A box
    that fills most of the picture has controls inside it as well.
    """

    box: Box
    patch: int  # the side of the finest patches, in pixels
    numbers: np.ndarray
    centres: np.ndarray  # (cells, 2): x and y
    inside: np.ndarray  # bool
    control: np.ndarray  # bool


def finest_patch(box: Box) -> int:
    """The side of the patches by which it is watched. Much smaller things go unnoticed."""
    level = np.ceil(np.log2(box[2] * box[3] / (_MOST_IN_BOX * _AREA_OF_CELL)) / 2)
    return PATCH << max(int(level), 0)


def choose_cells(levels: np.ndarray, box: Box) -> Cells:
    """`levels` is a segment's layout."""
    patch = finest_patch(box)
    finest = (patch // PATCH).bit_length() - 1
    middle, half = np.add(box[:2], np.divide(box[2:], 2)), np.divide(box[2:], 2)
    numbers, centres, inside, control = [], [], [], []
    for level in np.arange(finest, finest + _LEVELS).clip(max=len(levels) - 1):
        rows, columns = np.indices(levels[level, [ROWS, COLUMNS]].tolist()).reshape(2, -1)
        rows, columns = np.compress((rows + columns) % 2 == 0, [rows, columns], axis=1)
        places = (STEP << level) * (np.c_[columns, rows] + 1)
        beyond = (abs(places - middle) - half).max(axis=1)
        near, far = np.flatnonzero(beyond <= patch), np.flatnonzero(beyond > 2 * patch)
        pool = far if 2 * len(far) > len(places) else np.arange(len(places))
        controls = np.sort(np.random.default_rng(0).permutation(pool)[:_CONTROLS])
        chosen = np.r_[near, controls]
        numbers.append(_cell_of(levels, level, rows[chosen], columns[chosen]))
        centres.append(places[chosen])
        control.append(np.arange(len(chosen)) >= len(near))
        inside.append((beyond[chosen] <= 0) & ~control[-1])
    return Cells(box, patch, *map(np.concatenate, (numbers, centres, inside, control)))
