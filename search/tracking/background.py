"""The empty scene, what stands before it, and whether the camera moves."""

from collections.abc import Sequence

import cv2
import numpy as np

from indexing.engine.kernels import kernel, lean_kernel

_NOTICED, _PLAIN = 10, 26  # differences in grey levels: the least that counts, and a sure one
_SHADOW_DARKEST = 0.5  # of the background's brightness
_SHADOW_TINT = 9  # grey levels by which a shadow's colour may differ from the darkened ground's
_SHADOW_WEIGHT = 0.3  # not 0: grey clothes on a grey pavement look just like one
_CELL = 16
_UNSETTLED = 0.45  # a picture with a larger share of foreground does not fit the background
_FLOW_WIDTH = 240
_TEXTURED = 5e-4
_SWAY = 0.004  # of the width: a picture that is farther from the background is a moving camera's


class Background:
    """The median of frames before and after, so that whoever starts in view leaves no ghost."""

    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        self._pixels = _median(np.stack(frames).reshape(len(frames), -1)).reshape(frames[0].shape)
        self._small = _small(self._pixels)
        # A camera that sways by a pixel makes no foreground along every edge.
        near, slack = np.ones((3, 3), np.uint8), np.full_like(self._pixels, _NOTICED)
        self._low = cv2.subtract(cv2.erode(self._pixels, near), slack)
        self._high = cv2.add(cv2.dilate(self._pixels, near), slack)

    def foreground(self, pixels: np.ndarray) -> np.ndarray | None:
        """From 0 to 255 for each pixel, or None if this is not the same view."""
        if np.median(np.hypot(*_flow(self._small, _small(pixels)).T)) > _SWAY:
            return None
        few = np.s_[::_CELL, ::_CELL]
        gains = np.median((self._pixels[few] + 8.0) / (pixels[few] + 8.0), axis=(0, 1))
        if abs(gains - 1).max() > 0.01:  # the exposure or the light has changed
            table = (np.arange(8, 264)[:, None, None] * gains - 7.5).clip(0, 255)
            pixels = cv2.LUT(pixels, table.astype(np.uint8))
        found = cv2.bitwise_not(cv2.inRange(pixels, self._low, self._high))
        _weigh(found, np.ascontiguousarray(pixels), self._pixels, self._low, self._high)
        return None if (found[::4, ::4] > 100).mean() > _UNSETTLED else cv2.medianBlur(found, 3)


@kernel
def _median(stack: np.ndarray) -> np.ndarray:
    """Of each column, found bit by bit, which vectorises where NumPy's sorting does not."""
    median, below = np.zeros(stack.shape[1], np.uint8), np.empty(stack.shape[1], np.uint8)
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        below[:] = 0
        for row in stack:
            for at in range(len(row)):
                below[at] += row[at] < np.uint8(median[at] | bit)
        for at in range(len(median)):
            median[at] |= bit * (below[at] <= len(stack) // 2)
    return median


@lean_kernel
def _weigh(
    found: np.ndarray, pixels: np.ndarray, ground: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """Lower the pixels of `found` that differ little from the background, or as a shadow does."""
    for y in range(found.shape[0]):
        for x in range(found.shape[1]):
            if not found[y, x]:
                continue
            apart, seen, usual, tint = 0.0, 1.0, 1.0, 0.0
            for colour in range(3):
                value = float(pixels[y, x, colour])
                apart = max(apart, low[y, x, colour] - value, value - high[y, x, colour])
                seen, usual = seen + value, usual + ground[y, x, colour]
            light = seen / usual
            for colour in range(3):
                tint = max(tint, abs(pixels[y, x, colour] - light * ground[y, x, colour]))
            is_shadow = _SHADOW_DARKEST < light < 1 and tint < _SHADOW_TINT
            sureness = min(apart / (_PLAIN - _NOTICED), 1)
            found[y, x] = 255 * sureness * (_SHADOW_WEIGHT if is_shadow else 1)


def _small(pixels: np.ndarray) -> np.ndarray:
    shrink = 1 / max(1, round(pixels.shape[1] / _FLOW_WIDTH))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)


def _flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How points moved, as a share of the width. A picture too plain to tell has not moved."""
    # On an even grid, since corners gather on the people.
    grid = (np.mgrid[0.5:10, 0.5:8].reshape(2, -1).T / (10, 8) * before.shape[::-1]).astype("f4")
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, grid, grid.copy(), winSize=(11, 11), maxLevel=2, minEigThreshold=_TEXTURED
    )
    shifts = (moved - grid)[found.ravel() > 0] / before.shape[1]
    return shifts if len(shifts) > len(grid) / 4 else np.zeros((1, 2))


def camera_shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How far the whole picture moved between two frames, in pixels."""
    return before.shape[1] * np.median(_flow(_small(before), _small(after)), axis=0)
