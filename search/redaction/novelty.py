"""Finds what a frame shows that the scanned frames on either side of it do not.

It needs no background, so it works while the camera moves.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from indexing.tracking.figures import find_blobs
from indexing.tracking.reading import Frame

_PLAIN = 16  # levels by which a colour lies outside the range of its neighbours
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_LEAST_SIDE = 32  # pixels, of a picture in which flow can be measured


def novel_boxes(frame: Frame, scanned: Sequence[Frame]) -> np.ndarray:
    if min(frame.grey.shape) < _LEAST_SIDE:
        return np.array([[0.0, 0.0, *frame.size]])
    novel = np.full(frame.grey.shape, 255, np.uint8)
    for other in scanned:
        novel &= _differences(frame, other)
    return find_blobs(cv2.medianBlur(novel, 3))[:, :4] * float(frame.scale)


def _differences(frame: Frame, other: Frame) -> np.ndarray:
    """A mask of the pixels that optical flow finds nowhere in the other frame."""
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow = finder.calc(frame.grey, other.grey, None)  # type: ignore[call-overload]
    moved = cv2.remap(
        other.small,
        flow,
        None,
        cv2.INTER_NEAREST | cv2.WARP_RELATIVE_MAP,
        None,
        cv2.BORDER_REPLICATE,
    )
    slack = np.full_like(moved, _PLAIN)
    low = cv2.subtract(cv2.erode(moved, _NEIGHBOURS), slack)
    high = cv2.add(cv2.dilate(moved, _NEIGHBOURS), slack)
    return cv2.bitwise_not(cv2.inRange(frame.small, low, high))
