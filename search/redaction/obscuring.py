"""Paints over a frame by a plan. The paint is flat: blur and mosaics can be partly undone.

The review screen shows the same, by static/js/redaction/strokes.js.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from indexing.boxes import pixels_under
from search.redaction.plans import Basis, Plan, between_keys, boxes_on

GREY = 128
# Margins at the sides, above and below, in heights. A hand or a hat may be outside the box.
_HIDDEN_MARGINS = (0.09, 0.08, 0.05)
_SHOWN_MARGINS = (0.03, 0.07, 0.01)
_HEAD = 0.22, 0.5  # its height, at least, as a share of the box's height and of its width
_MIDDLE = 0.7  # the share of a box's width that its person hides
_SHOULDERS = 0.3  # their width, in heights
FARTHER = 0.03  # heights by which the feet of someone who is surely behind are higher

Stroke = tuple[Iterable[np.ndarray], bool]  # boxes, and whether they are painted or cleared


def obscured(pixels: np.ndarray, plan: Plan, frame: int) -> np.ndarray:
    """A copy. Raises ValueError if the plan is not for this picture, since it would hide nobody."""
    if frame not in plan.frames or pixels.shape[1::-1] != plan.size:
        raise ValueError("The redaction was planned for other footage. Plan it again.")
    painted = pixels.copy()
    for boxes, is_painted in _strokes(plan, frame):
        for window in (pixels_under(box.tolist()) for box in boxes):
            painted[window] = GREY if is_painted else pixels[window]
    return painted


def _strokes(plan: Plan, frame: int) -> Iterator[Stroke]:
    """Each goes over those before. The surer it is that someone is there, the later they come."""

    def boxes(basis: Basis, hidden: bool) -> list[np.ndarray]:
        chosen = (each for each in plan.people if each.basis is basis and each.hidden == hidden)
        return [box for each in chosen for box in boxes_on(each.boxes, frame)]

    shown, things = boxes(Basis.PERSON, False), boxes(Basis.THING, False)
    people, glimpses = boxes(Basis.PERSON, True), boxes(Basis.GLIMPSES, True)
    rest = boxes(Basis.MOTION, True) + boxes(Basis.THING, True)
    yield (_grown(box, _HIDDEN_MARGINS) for box in people + glimpses + rest), True
    yield (_grown(box, _SHOWN_MARGINS) for box in shown + things), False
    yield (box if any(_meet(box, own) for own in things) else _head(box) for box in glimpses), True
    yield (_middle(_grown(box, _SHOWN_MARGINS)) for box in shown), False
    yield map(_head, people), True
    yield (_head(_middle(_grown(box, _SHOWN_MARGINS))) for box in shown), False
    yield (part for box in people if _may_be_in_front(box, shown) for part in _figure(box)), True
    yield (box for box in people if _touches(box, things)), True
    drawn = (each.keys for each in plan.drawn if frame in each.frames)
    yield (between_keys(keys, [frame])[0, 1:] for keys in drawn), True


def _may_be_in_front(box: np.ndarray, shown: list[np.ndarray]) -> bool:
    passed = (own for own in shown if box[1] + box[3] > own[1] + (1 - FARTHER) * own[3])
    return _touches(box, passed)


def _touches(box: np.ndarray, shown: Iterable[np.ndarray]) -> bool:
    return any(_meet(box, _grown(own, _SHOWN_MARGINS)) for own in shown)


def _meet(first: np.ndarray, second: np.ndarray) -> bool:
    overlap = (first[:2] < second[:2] + second[2:]) & (second[:2] < first[:2] + first[2:])
    return bool(overlap.all())


def _grown(box: np.ndarray, margins: tuple[float, float, float]) -> np.ndarray:
    side, above, below = margins
    return box + box[3] * np.array([-side, -above, 2 * side, above + below])


def _middle(box: np.ndarray) -> np.ndarray:
    x, y, width, height = box
    return np.array([x + (1 - _MIDDLE) / 2 * width, y, _MIDDLE * width, height])


def _head(box: np.ndarray) -> np.ndarray:
    """Of someone seated, or half hidden, it is a larger part of the box."""
    x, y, width, height = box
    return np.array([x, y, width, min(height, max(_HEAD[0] * height, _HEAD[1] * width))])


def _figure(box: np.ndarray) -> list[np.ndarray]:
    """A stride widens a box, and leaves its top corners empty for the subject's face."""
    x, y, width, height = box
    column, neck = min(width, max(_MIDDLE * width, _SHOULDERS * height)), _HEAD[0] * height
    below = [x, y + neck, width, height - neck]
    return [np.array([x + (width - column) / 2, y, column, height]), np.array(below)]
