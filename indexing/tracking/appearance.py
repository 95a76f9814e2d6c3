"""What a person looks like to the forest: the colours of their stripes, from head to foot.

The paper takes each row's mean hue, saturation and intensity. A mean makes a black and white shirt
grey, and hue is noise on dark clothes, so each stripe has histograms of brightness and tint too.
"""

from collections.abc import Sequence

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from indexing.tracking.online_forest import OnlineForest
from indexing.tracking.reading import Frame

_STRIPES, _ROWS, _COLUMNS = 8, 5, 12  # and the points that are read in each stripe
_BINS = 7  # for each of brightness and two colour ratios, which also have a mean
FEATURES = _STRIPES * 3 * (_BINS + 1)
_LOGS = np.log(np.arange(256) + 16.0)
_TINT = 0.36  # the logarithm of the strongest colour ratio that is told from a stronger one
# Added to a box, in heights: four shifts and two changes of size.
_JITTERS = 0.025 * np.array(
    [(1, 0, 0, 0), (-1, 0, 0, 0), (0, 1, 0, 0), (0, -1, 0, 0), (-1, -1, 2, 2), (0, 1, 0, -2)]
)
_NEIGHBOURS = np.array([(1, 0, 0, 0), (-1, 0, 0, 0), (0, 1, 0, 0), (0, -1, 0, 0)])


def describe(frame: Frame, boxes: np.ndarray) -> np.ndarray:
    """(boxes, FEATURES). Pixels count by how central they are, and how surely foreground."""
    foreground = np.zeros((1, 1), np.uint8) if frame.foreground is None else frame.foreground
    boxes = np.ascontiguousarray(boxes / frame.detail_scale, float)
    stripes = _stripes(frame.detail, foreground, frame.detail_scale / frame.scale, boxes)
    stripes[..., :_BINS] **= 0.5  # so that a small patch of colour counts
    return stripes.reshape(-1, FEATURES)


def positives(frame: Frame, box: np.ndarray) -> np.ndarray:
    return describe(frame, box + _JITTERS * box[3])


def negatives(frame: Frame, box: np.ndarray) -> np.ndarray:
    return describe(frame, box + _NEIGHBOURS * np.tile(box[2:], 2))


@kernel
def _stripes(
    pixels: np.ndarray, foreground: np.ndarray, shrink: float, boxes: np.ndarray
) -> np.ndarray:
    stripes = np.zeros((len(boxes), _STRIPES, 3, _BINS + 1), np.float32)
    for number, box in enumerate(boxes):
        for stripe in range(_STRIPES):
            own, total = stripes[number, stripe], 0.0
            for row in range(_ROWS):
                level = box[1] + box[3] * (stripe + (row + 0.5) / _ROWS) / _STRIPES
                total += _read_row(pixels, foreground, shrink, box, level, own)
            own /= total
    return stripes


@lean_kernel
def _read_row(
    pixels: np.ndarray,
    foreground: np.ndarray,
    shrink: float,
    box: np.ndarray,
    level: float,
    stripe: np.ndarray,
) -> float:
    """Add a row's points to `stripe`, and return their weight."""
    y, total = min(max(int(level), 0), pixels.shape[0] - 1), 0.0
    mask = foreground[min(int(y * shrink), foreground.shape[0] - 1)]
    for column in range(_COLUMNS):
        across = (column + 0.5) / _COLUMNS
        x = min(max(int(box[0] + box[2] * across), 0), pixels.shape[1] - 1)
        sure = mask[min(int(x * shrink), len(mask) - 1)] / 255
        weight = (0.03 + sure**2) * (across * (1 - across)) ** 2
        red, green, blue = _LOGS[pixels[y, x, 0]], _LOGS[pixels[y, x, 1]], _LOGS[pixels[y, x, 2]]
        _count(stripe[0], ((red + green + blue) / 3 - _LOGS[0]) / (_LOGS[255] - _LOGS[0]), weight)
        _count(stripe[1], 0.5 + (red - green) / (2 * _TINT), weight)
        _count(stripe[2], 0.5 + (blue - (red + green) / 2) / (2 * _TINT), weight)
        total += weight
    return total


@lean_kernel
def _count(bins: np.ndarray, value: float, weight: float) -> None:
    """Share a value from 0 to 1 between the two nearest bins. The last entry sums the values."""
    place = min(max(value, 0.0), 0.9999) * (_BINS - 1)
    low = int(place)
    bins[low] += weight * (low + 1 - place)
    bins[low + 1] += weight * (place - low)
    bins[_BINS] += weight * value


def train(classes: Sequence[np.ndarray], each: int, rng: np.random.Generator) -> OnlineForest:
    """A new forest that has seen `each` samples of every class, so that none is favoured."""
    chosen = [samples[np.resize(rng.permutation(len(samples)), each)] for samples in classes]
    order = rng.permutation(each * len(classes))
    forest = OnlineForest(len(classes), rng)
    forest.learn(np.concatenate(chosen)[order], order // each)
    return forest
