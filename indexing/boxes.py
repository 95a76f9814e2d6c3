"""Boxes, given as x, y, width and height in display pixels."""

import math
from collections.abc import Sequence

import numpy as np

Box = tuple[float, float, float, float]  # x, y, width, height in display pixels


def iou(first: Sequence[float], second: Sequence[float]) -> float:
    """Intersection over union of two boxes given as x, y, width and height."""
    common = 1.0
    for axis in (0, 1):
        low = max(first[axis], second[axis])
        high = min(first[axis] + first[axis + 2], second[axis] + second[axis + 2])
        common *= max(high - low, 0)
    return common / (first[2] * first[3] + second[2] * second[3] - common) if common else 0.0


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(first, second): the area that each pair of boxes has in common."""
    first, second = first[:, None], second[None]
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return (ends - np.maximum(first[..., :2], second[..., :2])).clip(min=0).prod(axis=-1)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(first, second): the intersection over union of each pair of boxes."""
    shared = shared_areas(first, second)
    return shared / (first[:, 2:].prod(axis=1)[:, None] + second[:, 2:].prod(axis=1) - shared)


def boxes_along(path: np.ndarray, moments: float | Sequence[float] | np.ndarray) -> np.ndarray:
    """`path` has rows of a time or frame and a box, which moves evenly, and rests outside them."""
    return np.stack([np.interp(moments, path[:, 0], side) for side in path.T[1:]], axis=-1)


def parse_box(value: object) -> Box:
    """Read "X,Y,W,H" or a list of four numbers. Raises ValueError with a message for the user."""
    parts = value.split(",") if isinstance(value, str) else value
    complaint = f"“{value}” is not a box. Give four numbers, X,Y,W,H, like 120,80,40,60."
    if not isinstance(parts, list | tuple) or any(isinstance(part, bool) for part in parts):
        raise ValueError(complaint)
    try:
        x, y, width, height = map(float, parts)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(complaint) from None
    if not all(map(math.isfinite, (x, y, width, height))):
        raise ValueError(complaint)
    if width <= 0 or height <= 0:
        raise ValueError(f"The box “{value}” must have a width and a height above 0.")
    return x, y, width, height


def is_same_box(first: Sequence[float], second: Sequence[float]) -> bool:
    """Whether they differ by no more than rounding to whole pixels would do."""
    return all(abs(a - b) <= 0.5 for a, b in zip(first, second, strict=True))


def pixels_under(box: Sequence[float], margin: int = 0) -> tuple[slice, ...]:
    """The rows and columns that a box touches, and `margin` more each way."""
    x, y, width, height = box
    return tuple(
        slice(max(math.floor(start) - margin, 0), max(math.ceil(end) + margin, 0))
        for start, end in ((y, y + height), (x, x + width))
    )
