"""What a person looks like, as in sections 3.2 and 3.3 of the paper.

The paper also scales each sample to mean 0 and deviation 1. That loses how dark the clothes are,
and told people apart less well.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from indexing.tracking.online_forest import OnlineForest

ROWS = 100
FEATURES = 3 * ROWS
_COLUMNS = 16  # that are read in each row
_BLUR = 9  # rows
_GREY = 0.1  # chroma below which a hue is mostly noise, and is drawn towards 0
# Added to a box's x, y, width and height: four shifts and two changes of size, of one pixel each.
_JITTERS = np.array(
    [(1, 0, 0, 0), (-1, 0, 0, 0), (0, 1, 0, 0), (0, -1, 0, 0), (-1, -1, 2, 2), (1, 1, -2, -2)]
)
_NEIGHBOURS = np.array([(1, 0, 0, 0), (-1, 0, 0, 0), (0, 1, 0, 0), (0, -1, 0, 0)])


class Picture(NamedTuple):
    """A frame at the size that the tracker works on."""

    pixels: np.ndarray  # uint8 RGB
    foreground: np.ndarray  # uint8: 255 where something surely stands before the background

    def describe(self, boxes: np.ndarray) -> np.ndarray:
        """(boxes, FEATURES): mean hue, saturation and intensity of ROWS rows of foreground."""
        rows = _row_means(self.pixels, self.foreground, np.ascontiguousarray(boxes, float))
        return cv2.blur(rows.reshape(-1, ROWS), (_BLUR, 1)).reshape(-1, FEATURES)

    def positives(self, box: np.ndarray) -> np.ndarray:
        return self.describe(box + _JITTERS)

    def negatives(self, box: np.ndarray) -> np.ndarray:
        return self.describe(box + _NEIGHBOURS * np.tile(box[2:], 2))


@kernel
def _row_means(pixels: np.ndarray, foreground: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    means, rows = np.empty((len(boxes), 3, ROWS), np.float32), np.empty((ROWS, 4))
    for number, box in enumerate(boxes):
        total = 0.0
        for row in range(ROWS):
            _read_row(pixels, foreground, box, box[1] + box[3] * (row + 0.5) / ROWS, rows[row])
            total += rows[row, 3]
        # Rows count by their foreground, so a box that is too tall gives the same as a tight one.
        row, passed = 0, rows[0, 3]
        for target in range(ROWS):
            while passed < total * (target + 0.5) / ROWS:
                row += 1
                passed += rows[row, 3]
            for channel in range(3):
                means[number, channel, target] = rows[row, channel]
    return means


@lean_kernel
def _read_row(
    pixels: np.ndarray, foreground: np.ndarray, box: np.ndarray, level: float, row: np.ndarray
) -> None:
    """Fill `row` with hue, saturation, intensity, and how surely it crosses the person."""
    y = min(max(int(level), 0), pixels.shape[0] - 1)
    total = cover = purple = redness = saturation = intensity = 0.0
    for column in range(_COLUMNS):
        across = (column + 0.5) / _COLUMNS
        x = min(max(int(box[0] + box[2] * across), 0), pixels.shape[1] - 1)
        central, sure = 30 / _COLUMNS * (across * (1 - across)) ** 2, foreground[y, x] / 255
        weight = (0.01 + sure**2) * central  # a row with no foreground falls back on its middle
        red, green, blue = pixels[y, x, 0] / 255, pixels[y, x, 1] / 255, pixels[y, x, 2] / 255
        mean = (red + green + blue) / 3
        total, cover = total + weight, cover + sure * central
        intensity += weight * mean
        saturation += weight * (mean - min(red, green, blue)) / (mean + _GREY)
        redness += weight * (red - blue) * 0.866
        purple += weight * ((red + blue) / 2 - green)
    # Hue is an angle, so it is averaged as one. It wraps round at green, which few wear.
    chroma = np.hypot(redness, purple) / total
    row[0] = np.arctan2(redness, purple) / (2 * np.pi) * min(chroma / _GREY, 1)
    row[1], row[2], row[3] = saturation / total, intensity / total, min(cover / 0.3, 1) + 0.03


def train(classes: Sequence[np.ndarray], each: int, rng: np.random.Generator) -> OnlineForest:
    """A new forest that has seen `each` samples of every class, so that none is favoured."""
    chosen = [samples[np.resize(rng.permutation(len(samples)), each)] for samples in classes]
    order = rng.permutation(each * len(classes))
    forest = OnlineForest(len(classes), rng)
    forest.learn(np.concatenate(chosen)[order], order // each)
    return forest
