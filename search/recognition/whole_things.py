"""Tells whether a box is round a whole person or vehicle, and not round something on one."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from indexing.boxes import Box, iou
from indexing.networks import appearance, detector
from indexing.networks.kinds import Kind

# The box's longer side and the picture's, as the detector sees them.
_GLANCE, _LOOK = (128, 224), (160, 320)
_GREY = 128, 128, 128
_PROMISING = 0.3  # intersection over union at a glance, whose boxes are poorly placed
_SURE = {"person": 0.8, "vehicle": 0.5}  # the detector's score
# An arm that runs out of a close-up is a person to the detector, so what fills the picture from
# top to bottom needs a higher score and a closer fit.
_SURE_OF_CUT, _FIT_OF_CUT = 0.985, 0.6
_SAME_BOX = 0.85
_EDGE = 0.05  # of the box's height


class Thing(NamedTuple):
    group: str
    box: Box  # as the detector would place it, and so as a visit's would be


def groups_by_shape(box: Sequence[float]) -> set[str]:
    """What it could be. A face, a torso or a bag is too squat to be a person."""
    width, height = box[2:]
    is_upright = height >= 32 and 1.5 <= height / width <= 7
    is_vehicle = max(width, height) >= 40 and 0.35 <= width / height <= 5
    return {group for group, fits in [("person", is_upright), ("vehicle", is_vehicle)] if fits}


def is_round(box: Sequence[float], thing: Sequence[float], group: str) -> bool:
    """People draw loosely, and a person's width changes with every step."""
    corners, sides = np.array([box[:2], thing[:2]]), np.array([box[2:], thing[2:]])
    shared = ((corners + sides).min(axis=0) - corners.max(axis=0)).clip(0)
    across, down = shared / (sides.sum(axis=0) - shared)
    if group == "person":
        return bool(down >= 0.6 and across >= 0.3 and (shared >= (0.5, 0.75) * sides[1]).all())
    return bool(min(across, down) >= 0.5 and shared.prod() >= 0.65 * sides[1].prod())


def thing_in(pixels: np.ndarray, box: Box, groups: Collection[str]) -> Thing | None:
    """What the box is round, if it is of one of the groups. Raises ModelsUnavailable."""
    # Most patterns have a vehicle's shape, and a glance rules them out at half the cost.
    glimpses = _detect(pixels, box, groups, *_GLANCE)
    if "person" not in groups and all(iou(box, seen.box) < _PROMISING for seen, _ in glimpses):
        return None

    def is_whole(thing: Thing, score: float) -> bool:
        top, height, edge = thing.box[1], thing.box[3], _EDGE * box[3]
        if thing.group == "person" and top < edge and top + height > len(pixels) - edge:
            return score >= _SURE_OF_CUT and iou(box, thing.box) >= _FIT_OF_CUT
        return score >= _SURE[thing.group] and is_round(box, thing.box, thing.group)

    seen = list(_detect(pixels, box, groups, *_LOOK))
    larger = [each.box for each, score in seen if score >= 0.5 and each.box[3] > 1.5 * box[3]]
    whole = (each for each, score in seen if is_whole(each, score))
    thing = max(whole, key=lambda each: iou(box, each.box), default=None)
    return None if thing and any(_is_lower_part(thing.box, each) for each in larger) else thing


def _is_lower_part(box: Box, other: Box) -> bool:
    """Where a close-up cuts a person short, the detector may also take their legs for one."""
    return iou(box, (other[0], other[1] + other[3] - box[3], other[2], box[3])) >= _SAME_BOX


def warm_up() -> None:
    """Load both networks. Raises ModelsUnavailable."""
    blank, box = np.zeros((64, 64, 3), np.uint8), (16, 0, 32, 64)
    thing_in(blank, box, ["person"])
    appearance.describe(blank, [box], "person")


def _detect(
    pixels: np.ndarray, box: Box, groups: Collection[str], box_side: int, side: int
) -> Iterator[tuple[Thing, float]]:
    """In the box and its surroundings, which show whether it holds only part of something."""
    scale, middle = box_side / max(box[2:]), np.add(box[:2], np.divide(box[2:], 2))
    left, top = (middle - side / scale / 2).clip(0).astype(int)
    right, bottom = np.ceil(middle + side / scale / 2).astype(int)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    part = cv2.resize(pixels[top:bottom, left:right], None, None, scale, scale, method)
    shift = (side / 2 - (middle - (left, top)) * scale).round()
    picture = cv2.warpAffine(part, np.c_[np.eye(2), shift], (side, side), borderValue=_GREY)
    kinds = list(Kind)
    for row in detector.detect(picture):
        if (group := kinds[int(row[5])].group) in groups:
            corner = (row[:2] - shift) / scale + (left, top)
            yield Thing(group, tuple(np.r_[corner, row[2:4] / scale].tolist())), float(row[4])
