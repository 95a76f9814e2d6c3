"""Finds people in a foreground mask by covering it with upright figures of the expected size.

That parts people who touch, mends one whom a post cuts in two, and ignores a shadow on the ground.
Where people are not upright, as from overhead, each blob is taken whole. So is a solid bulk, which
people would not make: there are gaps between their heads and between their legs.
"""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.kernels import kernel, lean_kernel

_SMALLEST = 14  # pixels tall
_WIDTH = 0.37  # of a person's box, in heights
_SIZES = (0.82, 0.91, 1.0, 1.1)
# Head, body and legs: top, bottom and half the width, in heights.
_PARTS = ((0.0, 0.15, 0.06), (0.15, 0.58, 0.14), (0.58, 1.0, 0.11))
_AREA = sum(2 * half * (end - start) for start, end, half in _PARTS)
_EMPTY_COST = 0.55  # of a figure's pixel over background, where one over foreground gains 1
_LEAST_GAIN = 0.22  # of a figure's area
_UPRIGHT = 0.15  # the least share of foreground that is lone figures, if people are upright
_BULK = 0.65  # the side of a solid square that people do not fill, in heights
_MOST_FIGURES = 40  # in one blob


class Perspective(NamedTuple):
    """How tall a person is, by the row that their feet are on."""

    slope: float
    intercept: float


def find_blobs(foreground: np.ndarray) -> np.ndarray:
    """Rows of x, y, width, height and area. Specks are left out."""
    solid = cv2.threshold(foreground, 100, 255, cv2.THRESH_BINARY)[1]
    solid = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((5, 3), np.uint8))
    outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    rows = [(*cv2.boundingRect(each), cv2.contourArea(each)) for each in outlines]
    blobs = np.array(rows, int).reshape(-1, 5)
    return blobs[(blobs[:, 3] >= _SMALLEST / 2) & (blobs[:, 4] > _SMALLEST**2 / 8)]


def learn_perspective(foregrounds: Iterable[np.ndarray]) -> Perspective | None:
    """From the blobs that look like one whole person. None if there are too few."""
    people, areas = [], np.zeros(2)
    for foreground in foregrounds:
        _, top, width, height, area = find_blobs(foreground).T
        is_upright = (height > 1.8 * width) & (height < 4.5 * width) & (area > 0.4 * width * height)
        is_whole = (top > 0) & (top + height < len(foreground)) & (height >= _SMALLEST)
        people += np.c_[top + height, height][is_upright & is_whole].tolist()
        areas += area[is_upright].sum(), area.sum()
    if len(people) < 3 or areas[0] < _UPRIGHT * areas[1]:
        return None
    feet, heights = np.array(people, float).T
    # The line that most agree with. Fragments are many but small, so each counts by its height.
    first, second = np.random.default_rng(0).integers(len(feet), size=(2, 300))
    rise = feet[first] - feet[second]
    slopes = ((heights[first] - heights[second]) / np.where(rise, rise, np.inf)).clip(0, 2)
    lines = heights[first, None] + slopes[:, None] * (feet - feet[first, None])
    agree = abs(lines - heights) < 0.12 * heights
    best = agree[(agree @ heights).argmax()]
    feet, heights = feet[best], heights[best]
    # People who all walk along one row say nothing of the slope, which then shrinks to 0.
    across = feet - feet.mean()
    slope = max(across @ heights / (across @ across + (0.05 * heights.mean()) ** 2 * len(feet)), 0)
    return Perspective(slope, heights.mean() - slope * feet.mean())


def find_figures(foreground: np.ndarray, perspective: Perspective | None) -> np.ndarray:
    """Rows of a box and a score."""
    boxes = find_blobs(foreground)
    if perspective is None:
        boxes = boxes[boxes[:, 2:4].max(axis=1) >= _SMALLEST]
        return np.c_[boxes[:, :4], (0.4 + boxes[:, 4] / boxes[:, 2:4].prod(axis=1)).clip(max=1)]
    slope, intercept = perspective
    gains = cv2.addWeighted(
        foreground, (1 + _EMPTY_COST) / 255, foreground, 0, -_EMPTY_COST, dtype=cv2.CV_32F
    )
    found = [np.empty((0, 5))]
    for x, y, width, height, _ in boxes[np.argsort(-boxes[:, 4])].tolist():
        tall = slope * (y + height) + intercept
        if tall < _SMALLEST or height * width < 0.04 * tall**2:
            continue
        # A fragment may be any part of its person.
        above = round(max(tall - height, 0) + 0.15 * tall)
        left, top = max(x - round(0.15 * tall), 0), max(y - above, 0)
        area = gains[top : y + height + above, left : x + width + round(0.15 * tall)]
        window = np.ascontiguousarray(area)
        bulks = _take_bulks(window, tall) if min(width, height) > _BULK * tall else np.empty((0, 5))
        figures = np.concatenate([bulks, _cover(window, slope, intercept + slope * top)])
        area[:] = window
        found.append(figures + np.array([left, top, 0, 0, 0]))
    return np.concatenate(found)


def _take_bulks(gains: np.ndarray, tall: float) -> np.ndarray:
    """Rows of a box and a score. Clears them, with the rim that a square does not reach into."""
    side, rim = (np.ones((round(share * tall) | 1,) * 2, np.uint8) for share in (_BULK, _BULK / 2))
    solid = cv2.morphologyEx((gains > 0).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    cores = cv2.morphologyEx(solid, cv2.MORPH_OPEN, side, borderValue=(0,))
    bulks = cv2.bitwise_and(cv2.dilate(cores, rim), solid)
    gains[bulks > 0] = 0
    boxes = cv2.connectedComponentsWithStats(bulks)[2][1:]
    boxes = boxes[boxes[:, 4] >= side.size]
    return np.c_[boxes[:, :4], np.ones(len(boxes))]


@kernel
def _cover(gains: np.ndarray, slope: float, intercept: float) -> np.ndarray:
    """Place figures, the best first, then each again among the rest. Clears what they cover."""
    figures, count = np.empty((_MOST_FIGURES, 4)), 0  # centre x, feet, height and gain
    sums = np.zeros((gains.shape[0] + 1, gains.shape[1] + 1), np.float32)
    while count < _MOST_FIGURES:
        _place(gains, figures[:count], -1, slope, intercept, sums, figures[count])
        if figures[count, 3] < _LEAST_GAIN:
            break
        count += 1
    for number in range(count if count > 1 else 0):
        _place(gains, figures[:count], number, slope, intercept, sums, figures[number])
    found, kept = np.empty((count, 5)), 0
    for figure in figures[:count]:
        x, feet, height, gain = figure[0], figure[1], figure[2], figure[3]
        if gain >= _LEAST_GAIN:
            _clear(gains, figure)
            row = found[kept]
            row[0], row[1], row[2] = x - _WIDTH * height / 2, feet - height, _WIDTH * height
            row[3], row[4] = height, min(0.2 + gain, 1)
            kept += 1
    return found[:kept]


@lean_kernel
def _clear(gains: np.ndarray, figure: np.ndarray) -> None:
    """What a figure explains neither speaks for nor against another behind it."""
    x, feet, height = figure[0], figure[1], figure[2]
    for start, end, half in _PARTS:
        reach = (half + 0.05) * height
        for y in range(
            max(int(feet - (1.03 - start) * height), 0),
            min(int(feet - (0.97 - end) * height), gains.shape[0]),
        ):
            for column in range(max(int(x - reach), 0), min(int(x + reach) + 1, gains.shape[1])):
                gains[y, column] = min(gains[y, column], 0)


@kernel
def _place(
    gains: np.ndarray,
    others: np.ndarray,
    but: int,
    slope: float,
    intercept: float,
    sums: np.ndarray,
    best: np.ndarray,
) -> None:
    left = gains.copy()
    for number in range(len(others)):
        if number != but:
            _clear(left, others[number])
    rows, columns = gains.shape
    for y in range(rows):
        across = np.float32(0)
        for x in range(columns):
            across += left[y, x]
            sums[y + 1, x + 1] = sums[y, x + 1] + across
    best.fill(0)
    most, step = 0.0, max(1, int((intercept + slope * rows / 2) / 28))
    row = np.empty(columns, np.float32)
    for feet in range(0, int(1.3 * rows), step):
        for size in _SIZES:
            height = size * (intercept + slope * feet)
            if height >= _SMALLEST and feet > height / 3 and feet - height / 2 < rows:
                _gains_along(sums, feet, height, row)
                x = int(row.argmax())
                if row[x] > most:
                    most, best[0], best[1], best[2] = row[x], x, feet, height
                    best[3] = most / (_AREA * height**2)


@lean_kernel
def _gains_along(sums: np.ndarray, feet: int, height: float, row: np.ndarray) -> None:
    """The gain of a figure at each column, from the running sums."""
    rows, columns = sums.shape[0] - 1, len(row)
    row.fill(0)
    for start, end, half in _PARTS:
        top = sums[min(max(int(feet - (1 - start) * height), 0), rows)]
        bottom = sums[min(max(int(feet - (1 - end) * height), 0), rows)]
        reach = int(half * height + 0.5)
        for x in range(columns):
            first, last = np.uint64(max(x - reach, 0)), np.uint64(min(x + reach, columns))
            row[x] += bottom[last] - bottom[first] - top[last] + top[first]
