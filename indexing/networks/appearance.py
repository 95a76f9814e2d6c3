"""What a person or vehicle looks like, as a vector that is stored for each view of a visit.

A vector is made of parts. Each part divides the crop into cells, and holds for each cell either a
histogram of its colours or the pooled features of one of the backbone's stages. A person is cut
into stripes, which survive a turn of the body. A vehicle's details move as it turns, so they are
mostly pooled over the whole of it.

The web server reads VERSION, so OpenCV and the backbone are imported only when they are needed.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

VERSION = 2  # raise it when stored vectors no longer compare with new ones
DTYPE = np.dtype("u1")

COLOUR, EDGES, SHAPES = range(3)  # the last two are the backbone's second and third stages
_BINS = 6, 5, 5  # of log brightness, and of two log ratios of colours
_CHANNELS = int(np.prod(_BINS)), 128, 256
_STEPS = 255, 700, 400  # of DTYPE in a cell's unit length: the sparser, the larger its values
_BLACK = 16.0  # added before taking logarithms, or the noise of dark clothes would be their colour
_VIVID = 0.4  # the largest log ratio that has a bin of its own
_COLOUR_SIZE = 24, 60
_BLUR = 0.4  # of a cell's side, so that a box that is a little off gives much the same vector


class FeatureGroup(NamedTuple):
    source: int
    rows: int
    columns: int
    weight: float
    power: int = 1  # of the mean over a cell. A higher one favours small, strong details.

    @property
    def size(self) -> int:
        return self.rows * self.columns * _CHANNELS[self.source]


class Layout(NamedTuple):
    crop: tuple[int, int]  # width and height
    middle: float  # the share of the width that counts most; the sides are mostly background
    parts: tuple[FeatureGroup, ...]


LAYOUTS = {
    "person": Layout(
        (80, 192),
        0.2,
        (
            FeatureGroup(COLOUR, 6, 1, 1),
            FeatureGroup(EDGES, 6, 1, 1, 2),
            FeatureGroup(SHAPES, 2, 1, 1),
        ),
    ),
    "vehicle": Layout(
        (160, 160),
        0.3,
        (
            *(FeatureGroup(EDGES, 1, 1, 2, 4), FeatureGroup(SHAPES, 1, 1, 1)),
            *(FeatureGroup(COLOUR, 3, 1, 0.2), FeatureGroup(EDGES, 3, 3, 0.5, 4)),
        ),
    ),
}
DIMENSIONS = max(sum(part.size for part in layout.parts) for layout in LAYOUTS.values())


def describe(
    pixels: np.ndarray, boxes: np.ndarray | Sequence[Sequence[float]], group: str
) -> np.ndarray:
    """A row of DTYPE for each box (x, y, width, height) on the RGB picture. See `scales`."""
    from indexing.networks.backbone import feature_maps

    layout = LAYOUTS[group]
    crops = [_crop(pixels, box, layout.crop) for box in np.reshape(boxes, (-1, 4))]
    rows = np.zeros((len(crops), DIMENSIONS), DTYPE)
    if not crops:
        return rows
    maps, start = feature_maps(crops), 0
    for part in layout.parts:
        if part.source == COLOUR:
            cells = np.array([_colours(crop, part.rows, layout.middle) for crop in crops])
        else:
            cells = _pooled(maps[part.source - EDGES], part, layout.middle)
        cells *= _STEPS[part.source] / np.linalg.norm(cells, axis=2, keepdims=True).clip(1e-9)
        rows[:, start : start + part.size] = cells.reshape(len(crops), -1).round().clip(0, 255)
        start += part.size
    return rows


@cache
def scales(group: str) -> np.ndarray:
    """A stored row times these is a vector of unit length, with each part at its weight."""
    parts = LAYOUTS[group].parts
    length = np.linalg.norm([part.weight for part in parts])
    each = [part.weight / _STEPS[part.source] / (part.rows * part.columns) ** 0.5 for part in parts]
    used = np.repeat(each, [part.size for part in parts]) / length
    return np.pad(used, (0, DIMENSIONS - len(used))).astype(np.float32)


def _crop(pixels: np.ndarray, box: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    import cv2

    limits = np.array(pixels.shape[1::-1])
    left, top = np.clip(np.round(box[:2]), 0, limits - 1).astype(int)
    right, bottom = np.clip(np.round(box[:2] + box[2:]), [left + 1, top + 1], limits).astype(int)
    method = cv2.INTER_AREA if bottom - top > size[1] else cv2.INTER_LINEAR
    return cv2.resize(pixels[top:bottom, left:right], size, interpolation=method)


def _colours(crop: np.ndarray, stripes: int, middle: float) -> np.ndarray:
    """The square root of a soft histogram for each stripe."""
    import cv2

    small = cv2.resize(crop, _COLOUR_SIZE, interpolation=cv2.INTER_AREA)
    red, green, blue = np.log(small + np.float32(_BLACK)).transpose(2, 0, 1)
    darkest, brightest = np.log([_BLACK + 8, 250]).tolist()
    shares = (
        ((red + green + blue) / 3 - darkest) / (brightest - darkest),
        (red - green) / (2 * _VIVID) + 0.5,
        (blue - green) / (2 * _VIVID) + 0.5,
    )
    light, first, second = (
        (1 - abs(share.clip(0, 1)[..., None] * (bins - 1) - np.arange(bins, dtype="f4"))).clip(0)
        for share, bins in zip(shares, _BINS, strict=True)
    )
    light = (light * _bells(_COLOUR_SIZE[0], 1, middle).T).reshape(stripes, -1, _BINS[0])
    hues = (first[..., None] * second[..., None, :]).reshape(stripes, light.shape[1], -1)
    return np.sqrt(light.transpose(0, 2, 1) @ hues).reshape(stripes, -1)


def _pooled(maps: np.ndarray, part: FeatureGroup, middle: float) -> np.ndarray:
    """From (crops, channels, height, width) to (crops, cells, channels)."""
    down = _bells(maps.shape[2], part.rows, _BLUR)
    across = _bells(maps.shape[3], part.columns, _BLUR if part.columns > 1 else middle)
    weights = np.einsum("ry,cx->rcyx", down, across).reshape(part.rows * part.columns, -1)
    raised = maps.reshape(*maps.shape[:2], -1)
    for _ in range(part.power.bit_length() - 1):  # far quicker than a general power
        raised = raised * raised
    return (weights @ raised.transpose(0, 2, 1)) ** (1 / part.power)


@cache
def _bells(places: int, cells: int, spread: float) -> np.ndarray:
    """For each cell, the weight of each place along one side."""
    apart = (np.arange(places) + 0.5) / places * cells - (np.arange(cells)[:, None] + 0.5)
    weights = np.exp(-0.5 * (apart / spread) ** 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
