"""Bringing pictures of more than 8 bits to 8, without losing a narrow range of values."""

from typing import BinaryIO

import numpy as np
from PIL import Image

_NARROW_SHARE = 0.4  # of the depth in use. Values that fill less are stretched.
_OUTLIERS_PERCENT = 0.5  # at each end: dead pixels, and a few hot things
_MARGIN = 8  # levels kept at each end, so that those stay apart too
_MOST_SAMPLED = 1 << 20


def is_deep_grey(image: Image.Image) -> bool:
    return image.mode == "F" or image.mode.startswith("I")


def is_deep_colour(image: Image.Image) -> bool:
    """Whether Pillow will keep only the high byte of each value. Ask before it is loaded."""
    return not is_deep_grey(image) and ";16" in str([t.args for t in getattr(image, "tile", ())])


def with_low_bytes(image: Image.Image, file: BinaryIO) -> Image.Image:
    """A deep colour picture that is too flat without them is read again, by OpenCV."""
    low, high = _bulk(np.asarray(image.convert("RGB")))
    if high - low >= _NARROW_SHARE * 255:
        return image
    import cv2

    file.seek(0)
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    values = cv2.imdecode(np.frombuffer(file.read(), np.uint8), flags)
    if values is None or values.shape[1::-1] != image.size:
        return image
    deep = Image.fromarray(to_eight_bits(values))
    deep.info = image.info
    return deep


def to_eight_bits(values: np.ndarray) -> np.ndarray:
    """Scale by the depth in use: cameras put 10, 12 or 14 bits into 16-bit files."""
    levels = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    darkest, brightest = float(levels.min()), float(levels.max())
    if values.dtype.kind == "f" and brightest <= 1:
        white = 1
    else:
        white = 2 ** max(8, int(max(brightest, 0)).bit_length()) - 1
    low, high = _bulk(levels)
    if low < high and (high - low < _NARROW_SHARE * white or low < 0):  # as thermal cameras write
        knots = np.array([darkest - 1e-6, low, high, brightest + 1e-6])
        return np.rint(np.interp(levels, knots, [0, _MARGIN, 255 - _MARGIN, 255])).astype(np.uint8)
    return np.rint(levels.clip(min=0) * (255 / white)).astype(np.uint8)


def _bulk(levels: np.ndarray) -> tuple[float, float]:
    """The range of nearly all values. The very lowest and highest may be a border or a caption."""
    sample = levels.ravel()[:: 1 + levels.size // _MOST_SAMPLED]
    inner = sample[(sample > sample.min()) & (sample < sample.max())]
    ends = [_OUTLIERS_PERCENT, 100 - _OUTLIERS_PERCENT]
    low, high = np.percentile(inner if len(inner) > len(sample) / 10 else sample, ends)
    return float(low), float(high)
