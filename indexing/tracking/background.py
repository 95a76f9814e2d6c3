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
# With a smaller share of foreground the view is surely the same, and with a larger it is not.
_SETTLED, _UNSETTLED = 0.05, 0.45
_FLOW_WIDTH = 200
_TEXTURED = 5e-4
_SWAY = 0.004  # of the width: a picture that is farther from the background is a moving camera's


def median_picture(frames: Sequence[np.ndarray]) -> np.ndarray:
    return _median(np.stack(frames).reshape(len(frames), -1)).reshape(frames[0].shape)


class Background:
    """The median of frames before and after, so that whoever starts in view leaves no ghost."""

    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        self._pixels = median_picture(frames)
        self._small = _small(cv2.cvtColor(self._pixels, cv2.COLOR_RGB2GRAY))
        # A camera that sways by a pixel makes no foreground along every edge.
        near, slack = np.ones((3, 3), np.uint8), np.full_like(self._pixels, _NOTICED)
        self._low = cv2.subtract(cv2.erode(self._pixels, near), slack)
        self._high = cv2.add(cv2.dilate(self._pixels, near), slack)

    def foreground(self, pixels: np.ndarray) -> np.ndarray | None:
        """From 0 to 255 for each pixel, or None if this is not the same view."""
        few = np.s_[::_CELL, ::_CELL]
        gains = np.median((self._pixels[few] + 8.0) / (pixels[few] + 8.0), axis=(0, 1))
        if abs(gains - 1).max() > 0.01:  # the exposure or the light has changed
            table = (np.arange(8, 264)[:, None, None] * gains - 7.5).clip(0, 255)
            pixels = cv2.LUT(pixels, table.astype(np.uint8))
        images = (pixels, self._pixels, self._low, self._high)
        found = _compare(*(each.reshape(len(pixels), -1) for each in images))
        share = (found[::4, ::4] > 100).mean()
        if share > _UNSETTLED or (share > _SETTLED and self._has_moved(pixels)):
            return None
        return cv2.medianBlur(found, 3)

    def _has_moved(self, pixels: np.ndarray) -> bool:
        small = _small(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
        return bool(np.median(np.hypot(*_flow(self._small, small).T)) > _SWAY)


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


@kernel
def _compare(
    pixels: np.ndarray, ground: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Each array has a row of interleaved colours for each row of the picture."""
    found = np.zeros((pixels.shape[0], pixels.shape[1] // 3), np.uint8)
    beyond = np.empty(pixels.shape[1], np.uint8)
    for y in range(len(found)):
        for at in range(len(beyond)):  # kept apart, so that it vectorises
            value = pixels[y, at]
            beyond[at] = max(value, low[y, at]) - min(value, high[y, at])
        for x in range(found.shape[1]):
            first = np.uint64(3 * x)
            apart = max(beyond[first], beyond[first + np.uint64(1)], beyond[first + np.uint64(2)])
            if apart:
                sureness = min(apart / (_PLAIN - _NOTICED), 1)
                is_shadow = _is_shadow(pixels, ground, y, 3 * x)
                found[y, x] = 255 * sureness * (_SHADOW_WEIGHT if is_shadow else 1)
    return found


@lean_kernel
def _is_shadow(pixels: np.ndarray, ground: np.ndarray, y: int, first: int) -> bool:
    seen = usual = 1.0
    for at in range(first, first + 3):
        seen, usual = seen + pixels[y, at], usual + ground[y, at]
    light, tint = seen / usual, 0.0
    for at in range(first, first + 3):
        tint = max(tint, abs(pixels[y, at] - light * ground[y, at]))
    return _SHADOW_DARKEST < light < 1 and tint < _SHADOW_TINT


def _small(grey: np.ndarray) -> np.ndarray:
    shrink = 1 / max(1, round(grey.shape[1] / _FLOW_WIDTH))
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
    """How far the whole picture moved between two grey frames, in pixels."""
    return before.shape[1] * np.median(_flow(_small(before), _small(after)), axis=0)
