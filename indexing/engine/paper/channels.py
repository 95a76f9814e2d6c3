"""The 32 feature channels of Gall and Lempitsky (2009)."""

import cv2
import numpy as np

from indexing.engine.kernels import kernel

CHANNELS = 32
SUPPORT_RADIUS = 5  # pixels beyond its own that a channel's value depends on
_BINS = 9  # of orientation
_WINDOW = (5, 5)
_SOBEL_GAIN = 4  # the sum of a 3x3 Sobel kernel's positive weights
_UINT8_MAX = 255


def channels(pixels: np.ndarray) -> np.ndarray:
    """uint8 (CHANNELS, height, width) of an RGB picture.

    Lab, the absolute first and second derivatives in x and y, and nine HOG bins: first each
    through a 5x5 minimum filter, and then each through a 5x5 maximum.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    orders = (1, 0), (0, 1), (2, 0), (0, 2)
    derivatives = [cv2.Sobel(grey, cv2.CV_16S, *order) for order in orders]
    planes = [
        *cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)),
        *(cv2.convertScaleAbs(each, alpha=1 / _SOBEL_GAIN) for each in derivatives),
        *(cv2.blur(each, _WINDOW) for each in _soft_bins(derivatives[0], derivatives[1])),
    ]
    filtered, window = np.empty((2, len(planes), *grey.shape), np.uint8), np.ones(_WINDOW, np.uint8)
    for plane, minimum, maximum in zip(planes, *filtered, strict=True):
        cv2.erode(plane, window, minimum)
        cv2.dilate(plane, window, maximum)
    return filtered.reshape(CHANNELS, *grey.shape)


@kernel
def _soft_bins(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Each gradient's magnitude, shared between the two bins nearest its unsigned direction."""
    bins = np.zeros((_BINS, *across.shape), np.uint8)
    for y in range(across.shape[0]):
        for x in range(across.shape[1]):
            dx, dy = np.float32(across[y, x]), np.float32(down[y, x])
            magnitude = min(np.sqrt(dx * dx + dy * dy), _UINT8_MAX)
            if magnitude >= 1:
                position = (np.arctan2(dy, dx) / np.pi + 1) * _BINS
                lower = int(position)
                # The half rounds what storing would truncate.
                bins[lower % _BINS, y, x] = magnitude * (lower + 1 - position) + 0.5
                bins[(lower + 1) % _BINS, y, x] = magnitude * (position - lower) + 0.5
    return bins
