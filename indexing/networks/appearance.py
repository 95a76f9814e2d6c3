"""What a person or vehicle looks like, as a vector that is stored for each view of a visit."""

import cv2
import numpy as np

VERSION = 1  # raise it when stored vectors no longer compare with new ones
DTYPE = np.dtype("<f2")
STRIPES = 6
_BINS = 4, 8, 8
DIMENSIONS = STRIPES * 256
_SIZES = {"person": (24, 60), "vehicle": (36, 36)}


def describe(pixels: np.ndarray, boxes: np.ndarray, group: str) -> np.ndarray:
    """A row of DTYPE for each box (x, y, width, height) on the RGB picture."""
    rows = [_colours(crop(pixels, box, _SIZES[group])) for box in np.reshape(boxes, (-1, 4))]
    return np.array(rows, DTYPE).reshape(-1, DIMENSIONS)


def crop(pixels: np.ndarray, box: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    limits = np.array(pixels.shape[1::-1])
    left, top = np.clip(np.round(box[:2]), 0, limits - 1).astype(int)
    right, bottom = np.clip(np.round(box[:2] + box[2:]), [left + 1, top + 1], limits).astype(int)
    return cv2.resize(pixels[top:bottom, left:right], size, interpolation=cv2.INTER_AREA)


def _colours(picture: np.ndarray) -> np.ndarray:
    red, green, blue = np.log(picture.astype(np.float32) + 8).transpose(2, 0, 1)
    channels = ((red + green + blue) / 3 - 2.5) / 3, red - green + 0.5, blue - green + 0.5
    light, first, second = (
        np.clip(1 - abs(each.clip(0, 1)[..., None] * (bins - 1) - np.arange(bins)), 0, 1).reshape(
            STRIPES, -1, bins
        )
        for each, bins in zip(channels, _BINS, strict=True)
    )
    counts = np.einsum("spa,spb,spc->sabc", light, first, second, optimize=True)
    return np.sqrt(counts / counts.sum()).ravel()
