"""The colours of a person's clothes, or of a vehicle, in one view."""

import cv2
import numpy as np

from indexing.attributes.colour_names import COLOURS, name_pixels
from indexing.attributes.light import light_of

_ROWS, _COLUMNS, _SIDE = 48, 20, 8  # cells of the box, and of its surroundings on either side
_DOWN, _ACROSS = (np.arange(_ROWS) + 0.5) / _ROWS, (np.arange(_COLUMNS) + 0.5) / _COLUMNS
_UNMOVED = 0.06  # the weight of what looks like the empty scene, as someone standing still does
_ALIKE = 9.0  # in CIELAB
_SKIN = 0.3  # its weight. Not 0, since beige trousers look the same.
# Folds, shade, hair and rucksacks are black, whatever the colour of the cloth. Paint shines grey.
_WORTH = {"person": {"black": 0.27, "brown": 0.8}, "vehicle": {"black": 0.7, "grey": 0.6}}


def _region(heights: tuple[float, ...], spread: float) -> np.ndarray:
    down = np.interp(_DOWN, heights, (0, 1, 1, 0))
    return np.outer(down, np.exp(-0.5 * ((_ACROSS - 0.5) / spread) ** 2))


# A long coat covers the hips, and shorts end at the knee. A vehicle's windows are in its top half.
_REGIONS = {
    "person": np.array(
        [_region((0.15, 0.24, 0.4, 0.5), 0.22), _region((0.52, 0.62, 0.72, 0.9), 0.25)]
    ),
    "vehicle": np.array([_region((0.05, 0.45, 0.65, 0.85), 0.3)] * 2),
}


def colour_shares(
    pixels: np.ndarray, box: np.ndarray, group: str, foreground: np.ndarray | None = None
) -> np.ndarray:
    """The share of each of COLOURS above and below, or zeros if the picture has no colour.

    `foreground` covers the picture at any size, from 0 to 255.
    """
    wide = box + box[2] * _SIDE / _COLUMNS * np.array([-1, 0, 2, 0])
    cells = _resampled(pixels, wide, _COLUMNS + 2 * _SIDE)
    light = light_of(pixels, cells[:, _SIDE:-_SIDE])
    if light.is_colourless:
        return np.zeros((2, len(COLOURS)))
    balanced = (cells * light.gains / 255).clip(0, 1)
    lab = cv2.cvtColor(balanced, cv2.COLOR_RGB2Lab)
    hue, saturation, _ = cv2.split(cv2.cvtColor(balanced[:, _SIDE:-_SIDE], cv2.COLOR_RGB2HSV))
    lightness, a, b = cv2.split(lab[:, _SIDE:-_SIDE])

    weights = _unlike_surroundings(lab)
    if foreground is not None:
        small = box * foreground.shape[1] / pixels.shape[1]
        weights *= _UNMOVED + _resampled(foreground, small, _COLUMNS) / 255
    if group == "person":
        weights[(abs(hue - 18) < 14) & (abs(saturation - 0.35) < 0.17) & (lightness > 30)] *= _SKIN
    names = name_pixels(hue, np.hypot(a, b), lightness)
    shares = np.tensordot(_REGIONS[group] * weights, names, 2)
    shares *= [_WORTH[group].get(name, 1) for name in COLOURS]
    return shares / shares.sum(axis=1, keepdims=True)


def _resampled(picture: np.ndarray, box: np.ndarray, columns: int) -> np.ndarray:
    """Beyond the picture's edge there is more of the edge."""
    size = np.maximum(box[2:].round(), 1).astype(int).tolist()
    crop = cv2.getRectSubPix(picture, size, (box[:2] + box[2:] / 2 - 0.5).tolist())
    return cv2.resize(crop, (columns, _ROWS), interpolation=cv2.INTER_AREA)


def _unlike_surroundings(lab: np.ndarray) -> np.ndarray:
    """For each cell of the box: near 0 if its colour is also beside the box, at that height."""
    own, beside = lab[:, _SIDE:-_SIDE], np.hstack([lab[:, : _SIDE - 2], lab[:, 2 - _SIDE :]])
    apart = sum(np.square(own[:, :, None, n] - beside[:, None, :, n]) for n in range(3))
    alike = np.exp(-apart / (2 * _ALIKE**2)).mean(axis=2)
    return 1 / (1 + 6 * alike) ** 2
