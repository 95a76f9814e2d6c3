"""Tells whether a box is round a whole person or vehicle, and not round something on one."""

import cv2
import numpy as np

from indexing.boxes import Box, iou
from indexing.networks import appearance, detector
from indexing.networks.kinds import Kind

WHOLE = 0.6  # the least intersection over union with the thing's own box
_SURE = 0.8  # the detector's score
_BOX_SIDE, _PICTURE_SIDE = 128, 224  # pixels, as the detector sees them
_GREY = 128, 128, 128


def groups_by_shape(box: Box) -> set[str]:
    """What it could be. A face, a torso or a bag is too squat to be a person."""
    width, height = box[2:]
    is_upright = height >= 32 and 1.6 <= height / width <= 6
    is_vehicle = max(width, height) >= 40 and 0.35 <= width / height <= 5
    return {group for group, fits in [("person", is_upright), ("vehicle", is_vehicle)] if fits}


def detected_group(pixels: np.ndarray, box: Box) -> str | None:
    """Raises ModelsUnavailable."""
    picture, place = _close_up(pixels, box)
    possible, kinds = groups_by_shape(box), list(Kind)
    fits = [
        (iou(place, row), kinds[int(row[5])].group)
        for row in detector.detect(picture).tolist()
        if row[4] >= _SURE and kinds[int(row[5])].group in possible
    ]
    fit, group = max(fits, default=(0, None))
    return group if fit >= WHOLE else None


def warm_up() -> None:
    """Load both networks. Raises ModelsUnavailable."""
    blank, box = np.zeros((64, 64, 3), np.uint8), (16, 0, 32, 64)
    detected_group(blank, box)
    appearance.describe(blank, [box], "person")


def _close_up(pixels: np.ndarray, box: Box) -> tuple[np.ndarray, Box]:
    """The box amid its surroundings, which show whether it holds only part of something."""
    x, y, width, height = box
    scale, middle = _BOX_SIDE / max(width, height), np.array([x + width / 2, y + height / 2])
    reach = _PICTURE_SIDE / scale / 2
    left, top = (middle - reach).clip(0).astype(int)
    right, bottom = np.ceil(middle + reach).astype(int)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    part = cv2.resize(pixels[top:bottom, left:right], None, None, scale, scale, method)
    shift = (_PICTURE_SIDE / 2 - (middle - (left, top)) * scale).round()
    picture = cv2.warpAffine(part, np.c_[np.eye(2), shift], (_PICTURE_SIDE,) * 2, borderValue=_GREY)
    width, height = width * scale, height * scale
    return picture, ((_PICTURE_SIDE - width) / 2, (_PICTURE_SIDE - height) / 2, width, height)
