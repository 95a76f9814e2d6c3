"""Random patches of a frame, labelled by their contrast, and their pixel-pair responses."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from indexing.engine.grid import PATCH, glcm_contrast
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.paper.channels import CHANNELS, SUPPORT_RADIUS, channels

_CHANNEL, _X1, _Y1, _X2, _Y2 = range(5)  # the columns of a test
_GREY_LEVELS = 8
_ATTEMPTS = 50  # per positive patch wanted; a blank frame has none to find


def normalised_contrast(luma: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """GLCM contrast of each patch, with 8 grey levels and a matrix that sums to 1."""
    patches = sliding_window_view(luma, (PATCH, PATCH))[corners[:, 1], corners[:, 0]]
    return glcm_contrast(patches.reshape(-1, PATCH) // (256 // _GREY_LEVELS), PATCH)[:, 0]


def draw_patches(
    pixels: np.ndarray, count: int, threshold: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Corners (x, y) of `count` positive patches, and of at most as many rejected on the way."""
    positions = np.array(pixels.shape[1::-1]) - PATCH + 1
    corners, positive = np.empty((0, 2), np.int32), np.empty(0, bool)
    luma = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    for _ in range(_ATTEMPTS if positions.min() > 0 else 0):
        drawn = rng.integers(positions, size=(count, 2), dtype=np.int32)
        corners = np.r_[corners, drawn]
        positive = np.r_[positive, normalised_contrast(luma, drawn) > threshold]
        if positive.sum() >= count:
            break
    needed = np.cumsum(positive) - positive < count
    return corners[positive & needed], corners[~positive & needed][:count]


def draw_tests(count: int, rng: np.random.Generator) -> np.ndarray:
    """int16 (count, 5): a channel, and the x and y in a patch of two pixels."""
    return rng.integers([CHANNELS, *[PATCH] * 4], size=(count, 5), dtype=np.int16)


@lean_kernel
def difference(planes: np.ndarray, x: int, y: int, test: np.ndarray) -> int:
    first = np.int16(planes[test[_CHANNEL], y + test[_Y1], x + test[_X1]])
    return int(first - np.int16(planes[test[_CHANNEL], y + test[_Y2], x + test[_X2]]))


def evaluate_tests(pixels: np.ndarray, corners: np.ndarray, tests: np.ndarray) -> np.ndarray:
    """int16 (tests, patches). Channels are made only round the patches, whatever the frame."""
    if not len(corners):
        return np.empty((len(tests), 0), np.int16)
    side = PATCH + 2 * SUPPORT_RADIUS
    padded = cv2.copyMakeBorder(
        pixels, SUPPORT_RADIUS, SUPPORT_RADIUS, SUPPORT_RADIUS, SUPPORT_RADIUS, cv2.BORDER_REPLICATE
    )
    windows = sliding_window_view(padded, (side, side, 3))[corners[:, 1], corners[:, 0], 0]
    return _responses(channels(windows.swapaxes(0, 1).reshape(side, -1, 3)), tests)


@kernel
def _responses(strip: np.ndarray, tests: np.ndarray) -> np.ndarray:
    side = strip.shape[1]
    responses = np.empty((len(tests), strip.shape[2] // side), np.int16)
    for number, test in enumerate(tests):
        for patch in range(responses.shape[1]):
            responses[number, patch] = difference(
                strip, patch * side + SUPPORT_RADIUS, SUPPORT_RADIUS, test
            )
    return responses
