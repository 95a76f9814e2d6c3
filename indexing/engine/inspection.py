"""Shows an administrator what a segment holds."""

from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.grid import PATCH, STEP
from indexing.engine.paper.trees import LEAF, TEST
from indexing.engine.run_table import patches_shown
from indexing.engine.segment import AnySegment, PaperSegment

_KEPT, _REJECTED = (40, 220, 70), (235, 50, 50)  # RGB
_OPACITY = 0.38


class Shape(NamedTuple):
    trees: int
    depth: int
    leaves: int


def shape_of(segment: AnySegment) -> Shape:
    if isinstance(segment, PaperSegment):
        trees, splits = np.nonzero(segment.nodes[..., TEST] != LEAF)
        count = len(segment.nodes)
        return Shape(count, int(splits.max(initial=0)).bit_length(), len(trees) + count)
    return Shape(1, len(segment.directions).bit_length() - 1, len(segment.directions))


def draw_patches(pixels: np.ndarray, segment: AnySegment, sample: int) -> np.ndarray:
    """The sample's RGB picture, with its kept patches in green and its rejected ones in red."""
    marked = pixels.copy()
    if isinstance(segment, PaperSegment):
        for places, colour in ((segment.rejected, _REJECTED), (segment.places, _KEPT)):
            for x, y in places[places[:, 0] == sample, 1:].tolist():
                cv2.rectangle(marked, (x, y, PATCH, PATCH), colour)
        return marked
    # These overlap eightfold, so each tints only the place round its centre.
    rows, columns, _ = segment.levels[0].tolist()
    across = (columns + 1) // 2
    starts = segment.cell_runs[: rows * across + 1]
    shown = patches_shown(segment.runs, segment.patch_bits, starts, sample) >= 0
    kept = shown.reshape(rows, across).repeat(STEP, axis=0).repeat(2 * STEP, axis=1)
    area = marked[STEP // 2 :, STEP // 2 :][: len(kept), : kept.shape[1]]
    kept = kept[: area.shape[0], : area.shape[1], None]
    area[:] = (1 - _OPACITY) * area + _OPACITY * np.where(kept, _KEPT, _REJECTED)
    return marked
