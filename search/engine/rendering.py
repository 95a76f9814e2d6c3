"""Redraws the pixels in a query's box as a camera would have seen them, at any size and pose."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from indexing.boxes import Box, pixels_under
from indexing.engine.grid import PATCH, Level, halve
from indexing.engine.kernels import kernel, lean_kernel

ReadStill = Callable[[int], np.ndarray | None]  # by its number; None if it cannot be read

CONTEXT = 2  # the sides of a crop for the backbone, in those of its box
_CROP_STEP = 16  # pixels: the backbone's stride
_MAX_CROP_ASPECT = 4
_NOTHING = 124, 116, 104  # the colour that is zero to the backbone
_MAX_SHRINKING = 3  # from a source to a view; beyond it, halving is cheaper than blurring
_BLUR = 0.3  # the deviation of a view's pixel, in its own widths


class QuerySource(NamedTuple):
    pixels: np.ndarray  # uint8 (height, width, 3): Y, Cr, Cb
    centre: np.ndarray
    size: float


def source_pyramid(
    pixels: np.ndarray, centre: np.ndarray, size: float, half: np.ndarray, smallest: float
) -> list[QuerySource]:
    """The box and its surroundings, halved again and again."""
    extent = (half + PATCH / smallest) * size
    left, top = np.maximum(centre - extent, 0).astype(int)
    right, bottom = np.ceil(centre + extent).astype(int)
    crop = cv2.cvtColor(pixels[top:bottom, left:right], cv2.COLOR_RGB2YCrCb)
    sources = [QuerySource(crop, centre - (left, top), size)]
    while sources[-1].size > _MAX_SHRINKING * smallest and min(sources[-1].pixels.shape[:2]) >= 2:
        crop, centre, size = sources[-1]
        sources.append(QuerySource(halve(crop), centre / 2, size / 2))
    return sources


def smoothed(sources: list[QuerySource], size: float) -> QuerySource:
    """As a camera that saw it at this size would have averaged it."""
    source = next((each for each in sources if each.size <= _MAX_SHRINKING * size), sources[-1])
    if source.size <= size:
        return source
    sigma = _BLUR * math.sqrt((source.size / size) ** 2 - 1)
    return source._replace(pixels=cv2.GaussianBlur(source.pixels, (0, 0), sigma))


def crop_size(box: Box, side: int = 192) -> tuple[int, int]:
    """Of the crops in which a query's box is compared with others. `side` is their sides' mean."""
    stretch = math.sqrt(min(max(box[2] / box[3], 1 / _MAX_CROP_ASPECT), _MAX_CROP_ASPECT))
    width, height = (round(side * by / _CROP_STEP) for by in (stretch, 1 / stretch))
    return width * _CROP_STEP, height * _CROP_STEP


def crop_with_context(pixels: np.ndarray, box: Box, size: tuple[int, int]) -> np.ndarray:
    """The box in the middle of a picture of `size`, with what is round it."""
    sides = CONTEXT * np.array(box[2:])
    corner, step = box[:2] - (sides - box[2:]) / 2, sides / size
    rows, columns = pixels_under((*corner, *sides))
    pixels, corner = pixels[rows, columns], corner - (columns.start, rows.start)
    while step.min() >= math.sqrt(2) and min(pixels.shape[:2]) >= 2:
        pixels, corner, step = halve(pixels), corner / 2, step / 2
    warp = np.c_[np.diag(step), corner + step / 2 - 0.5]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, warp, size, flags=flags, borderValue=_NOTHING)


@kernel
def render(source: QuerySource, pose: np.ndarray, height: int, width: int) -> Level:
    """A canvas with the box in its middle. OpenCV would hold the GIL between the many views."""
    scale = source.size / (pose[0, 0] * pose[1, 1] - pose[0, 1] * pose[1, 0])
    a, b, c, d = pose[1, 1] * scale, -pose[0, 1] * scale, -pose[1, 0] * scale, pose[0, 0] * scale
    luma, half = (
        np.empty((height, width), np.uint8),
        np.empty((3, height // 2, width // 2), np.uint8),
    )
    for row in range(height):
        for column in range(width):
            u, v = column + 0.5 - width / 2, row + 0.5 - height / 2
            x, y = source.centre[0] + a * u + b * v, source.centre[1] + c * u + d * v
            luma[row, column] = _sample(source.pixels, x, y, 0)
    for row in range(height // 2):
        for column in range(width // 2):
            u, v = 2 * column + 1 - width / 2, 2 * row + 1 - height / 2
            x, y = source.centre[0] + a * u + b * v, source.centre[1] + c * u + d * v
            above, below, left = luma[2 * row], luma[2 * row + 1], 2 * column
            total = np.int32(above[left]) + above[left + 1] + below[left] + below[left + 1]
            half[0, row, column] = (total + 2) >> 2
            half[1, row, column] = _sample(source.pixels, x, y, 1)
            half[2, row, column] = _sample(source.pixels, x, y, 2)
    return Level(luma, half)


@lean_kernel
def _sample(pixels: np.ndarray, x: float, y: float, plane: int) -> int:
    """Bilinear, with the edge repeated."""
    # In whole 256ths of a pixel, since converting floats would cost more than the rest.
    height, width = pixels.shape[:2]
    across = min(max(int(x * 256) - 128, 0), (width - 1) << 8)
    down = min(max(int(y * 256) - 128, 0), (height - 1) << 8)
    left, right = np.uint64(across >> 8), np.uint64((across + 255) >> 8)
    top, bottom = np.uint64(down >> 8), np.uint64((down + 255) >> 8)
    across, down = across & 255, down & 255
    upper = (256 - across) * pixels[top, left, plane] + across * pixels[top, right, plane]
    lower = (256 - across) * pixels[bottom, left, plane] + across * pixels[bottom, right, plane]
    return ((256 - down) * upper + down * lower + (1 << 15)) >> 16
