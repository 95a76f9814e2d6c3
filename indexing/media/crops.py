"""Cutting a box and its surroundings out of a picture."""

import math
from collections.abc import Sequence

import numpy as np

from indexing.boxes import Box
from indexing.media.pictures import encode_picture

CROP_SIDE = 480
VIEW_MARGIN = 0.08  # round a view of a visit


def surroundings(pixels: np.ndarray, box: Sequence[float], margin: float) -> tuple[np.ndarray, Box]:
    """The box with a margin, given as a share of its longer side, and where the box lies in it."""
    window, place = crop_window(pixels.shape, box, margin)
    return pixels[window].copy(), place


def crop_window(
    shape: Sequence[int], box: Sequence[float], margin: float
) -> tuple[tuple[slice, slice], Box]:
    x, y, width, height = box
    border = margin * max(width, height)

    def within(start: float, size: float, limit: int) -> slice:
        first = min(max(math.floor(start - border), 0), limit - 1)
        return slice(first, max(math.ceil(start + size + border), first + 1))

    rows, columns = within(y, height, shape[0]), within(x, width, shape[1])
    return (rows, columns), (x - columns.start, y - rows.start, width, height)


def encode_crop(pixels: np.ndarray, box: Sequence[float], margin: float) -> bytes:
    return encode_picture(surroundings(pixels, box, margin)[0], "jpeg", CROP_SIDE)
