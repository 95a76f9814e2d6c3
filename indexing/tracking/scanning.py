"""Decides when, where and at what scale the detector runs.

Its time follows the area of its input, so its budget is counted in pixels for each second of
footage. The clock plays no part, and the same footage always gives the same visits.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from indexing.boxes import shared_areas
from indexing.networks import detector
from indexing.tracking.reading import Frame


class Budget(NamedTuple):
    pixels: int  # for each second of footage
    size: int  # pixels that the smaller people should measure in the detector's input


_THRIFTY = Budget(400_000, 72)  # where motion does most of the work
_GENEROUS = Budget(2_200_000, 110)  # where it cannot
_OVERHEAD = 40_000  # the fixed cost of a run, in pixels
_LARGEST, _LARGEST_STILL = 450_000, 900_000  # inputs, in pixels
_LEAST_SIDE = 288  # of an input: with less around them, people are not recognised
_SMALLEST = 30  # pixels of its input, below which the detector only guesses
_MOST_ENLARGED = 2.0
_INTERVAL = 0.19  # seconds between scans, at least
LONGEST_INTERVAL = 2.4  # and at most, unless nothing moves
_SURE = 0.9  # score
_DISMISSED = 3  # scans that find nobody in a place that moves, after which it is left alone


class DetectorPass(NamedTuple):
    region: np.ndarray  # the box that was searched
    found: np.ndarray  # the detector's rows
    explained: float  # the share of recent motion in which the detector found someone


def detect_in_picture(pixels: np.ndarray, largest: int = _LARGEST_STILL) -> np.ndarray:
    """The detector's rows for a whole picture, in which nothing tells how large people are."""
    return _detect(pixels, _whole_zoom(pixels.shape[1], pixels.shape[0], largest))


def cost_of_picture(width: int, height: int, largest: int) -> float:
    """In pixels, of one call of `detect_in_picture`."""
    return width * height * _whole_zoom(width, height, largest) ** 2 + _OVERHEAD


def _whole_zoom(width: int, height: int, largest: int) -> float:
    enlarged = max(1.5 * _LEAST_SIDE / min(height, width), 1)
    return min(math.sqrt(largest / (width * height)), enlarged)


def _detect(pixels: np.ndarray, zoom: float) -> np.ndarray:
    sides = np.array(pixels.shape[1::-1])
    size = np.maximum(np.rint(sides * zoom), 1).astype(int)
    manner = cv2.INTER_AREA if zoom < 0.7 else cv2.INTER_LINEAR
    found = detector.detect(cv2.resize(pixels, size.tolist(), interpolation=manner)).astype(float)
    found = found[found[:, 2:4].max(axis=1) >= _SMALLEST]
    found[:, :4] *= np.tile(sides / size, 2)
    return found


class Scanner:
    """Takes the frames of one chunk, in order."""

    def __init__(self, is_clean: bool) -> None:
        self._is_clean = is_clean
        self._credit = float(_LARGEST + _OVERHEAD)
        self._time = self._scanned = -math.inf
        self._sizes = np.empty(0)  # of those who were found last
        self._motion = np.zeros(2)  # recent area of blobs: explained, and all
        self._misses: np.ndarray | None = None  # for each pixel of the small picture

    def is_quiet(self, frame: Frame) -> bool:
        return frame.foreground is not None and not len(self._stirring(frame))

    def scan(self, frame: Frame) -> DetectorPass | None:
        """None if this frame is not worth a scan, or the budget does not run to one."""
        is_thrifty = self._is_clean and frame.foreground is not None
        budget = _THRIFTY if is_thrifty else _GENEROUS
        earned = budget.pixels * (frame.time - self._time)
        self._credit, self._time = min(self._credit + earned, _LARGEST + _OVERHEAD), frame.time
        waited, is_quiet = frame.time - self._scanned, self.is_quiet(frame)
        if waited < _INTERVAL or (is_quiet and (is_thrifty or waited < LONGEST_INTERVAL / 2)):
            return None
        region, zoom = self._aim(frame, budget, is_thrifty)
        cost = min(region[2] * region[3] * zoom**2, _LARGEST) + _OVERHEAD
        if cost > self._credit:
            return None
        self._credit, self._scanned = self._credit - cost, frame.time
        return self.note(frame, region, _detect_in_region(frame, region, zoom))

    def note(self, frame: Frame, region: np.ndarray, found: np.ndarray) -> DetectorPass:
        """Learn from what the detector found in that region."""
        self._learn(frame, found)
        return DetectorPass(
            region, found, self._motion[0] / self._motion[1] if self._motion[1] else 1
        )

    def _stirring(self, frame: Frame) -> np.ndarray:
        """The blobs, but for those where a tree or a clock has been moving."""
        if self._misses is None:
            return frame.blobs
        is_new = [self._misses[frame.window(box)].min() < _DISMISSED for box in frame.blobs]
        return frame.blobs[np.array(is_new, bool)]

    def _aim(self, frame: Frame, budget: Budget, is_thrifty: bool) -> tuple[np.ndarray, float]:
        """The region to search, and how much to enlarge it."""
        blobs, limits = self._stirring(frame), np.array(frame.size, float)
        sizes = np.sort(blobs[:, 2:].max(axis=1))
        # Fragments are many but small, so each blob counts by its size.
        usual = sizes[sizes.cumsum() >= 0.3 * sizes.sum()][:1]
        size = min([*usual, *self._sizes]) if len(usual) else 1
        zoom = min(budget.size / size, _MOST_ENLARGED if is_thrifty else 1)
        zoom = max(zoom, min(_LEAST_SIDE / limits.min(), _MOST_ENLARGED))
        low, high = np.zeros(2), limits
        if is_thrifty:  # a blob may be only a part of its person
            margins = 0.3 * np.maximum(blobs[:, 2:].max(axis=1, keepdims=True), size)
            low = (blobs[:, :2] - margins).min(axis=0).clip(min=0)
            high = (blobs[:, :2] + blobs[:, 2:] + margins).max(axis=0).clip(max=limits)
        sides = (high - low).clip(min=_LEAST_SIDE / zoom).clip(max=limits)
        corner = ((low + high - sides) / 2).clip(0, limits - sides)
        return np.r_[corner, sides], min(zoom, math.sqrt(_LARGEST / sides.prod()))

    def _learn(self, frame: Frame, found: np.ndarray) -> None:
        sure = found[found[:, 4] >= _SURE, :4]
        if frame.foreground is None:
            return
        sizes = sure[frame.moving(sure) > 0.1, 2:].max(axis=1)
        self._sizes = np.quantile(sizes, [0.3]) if len(sizes) else sizes
        blobs = self._stirring(frame)
        areas = blobs[:, 2:].prod(axis=1)
        explained = shared_areas(blobs, found[:, :4]).sum(axis=1).clip(max=areas)
        self._motion = 0.9 * self._motion + (explained.sum(), areas.sum())
        if self._misses is None:
            self._misses = np.zeros(frame.foreground.shape, np.uint16)
        missed = np.zeros(self._misses.shape, bool)
        for box in blobs[explained < 0.1 * areas]:
            missed[frame.window(box + 4 * frame.scale * np.array([-1, -1, 2, 2]))] = True
        # Someone whom the detector cannot see moves on, and leaves no mark.
        self._misses[~missed & (self._misses < _DISMISSED)] = 0
        self._misses += missed
        for box in sure:
            self._misses[frame.window(box)] = 0


def _detect_in_region(frame: Frame, region: np.ndarray, zoom: float) -> np.ndarray:
    limits = np.array(frame.detail.shape[1::-1])
    low = (region[:2] / frame.detail_scale).astype(int)
    high = np.ceil((region[:2] + region[2:]) / frame.detail_scale).astype(int).clip(max=limits)
    found = _detect(frame.detail[low[1] : high[1], low[0] : high[0]], zoom * frame.detail_scale)
    found[:, :2] += low
    is_cut = (found[:, :2] < low + 2) & (low > 0)
    is_cut |= (found[:, :2] + found[:, 2:4] > high - 2) & (high < limits)
    found[:, :4] *= frame.detail_scale
    return found[~is_cut.any(axis=1)]
