"""Paints over a frame by a plan. The paint is flat: blur and mosaics can be partly undone."""

import math

import numpy as np

from search.redaction.plans import Basis, Plan, between_keys, boxes_on

GREY = 128
# Margins at the sides, above and below, in heights. A hand or a hat may be outside the box.
_HIDDEN_MARGINS = (0.09, 0.08, 0.05)
_SHOWN_MARGINS = (0.02, 0.03, 0.01)
_HEAD = 0.2, 0.5  # its height, at least, as a share of the box's height and of its width


def obscured(pixels: np.ndarray, plan: Plan, frame: int) -> np.ndarray:
    """A copy. Raises ValueError if the plan is not for this picture, since it would hide nobody."""
    if frame not in plan.frames or pixels.shape[1::-1] != plan.size:
        raise ValueError("The redaction was planned for other footage. Plan it again.")
    painted = pixels.copy()
    placed = [(each, box) for each in plan.people for box in boxes_on(each.boxes, frame)]
    hidden = [(each.basis, box) for each, box in placed if each.hidden]
    shown = [
        (each.basis, box)
        for each, box in placed
        if not each.hidden and each.basis in (Basis.PERSON, Basis.THING)
    ]
    for _basis, box in hidden:
        painted[_window(box, _HIDDEN_MARGINS)] = GREY
    for _basis, box in shown:
        window = _window(box, _SHOWN_MARGINS)
        painted[window] = pixels[window]
    # Whoever is shown is cleared of the margins, and of mere motion, but not of another person.
    for box in (box for basis, box in hidden if basis is not Basis.MOTION):
        met = [(basis, own) for basis, own in shown if _meet(own, box)]
        is_behind = all(basis is Basis.PERSON and _feet(own) > _feet(box) for basis, own in met)
        painted[_window(_head(box) if is_behind else box)] = GREY
    for drawn in plan.drawn:
        if frame in drawn.frames:
            painted[_window(between_keys(drawn.keys, [frame])[0, 1:])] = GREY
    return painted


def _window(box: np.ndarray, margins: tuple[float, ...] = (0, 0, 0)) -> tuple[slice, slice]:
    x, y, width, height = box.tolist()
    side, above, below = (share * height for share in margins)

    def whole(start: float, end: float) -> slice:
        return slice(max(math.floor(start), 0), max(math.ceil(end), 0))

    return whole(y - above, y + height + below), whole(x - side, x + width + side)


def _meet(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(
        ((first[:2] < second[:2] + second[2:]) & (second[:2] < first[:2] + first[2:])).all()
    )


def _feet(box: np.ndarray) -> float:
    return float(box[1] + box[3])


def _head(box: np.ndarray) -> np.ndarray:
    """Of someone seated, or half hidden, it is a larger part of the box."""
    x, y, width, height = box
    return np.array([x, y, width, min(height, max(_HEAD[0] * height, _HEAD[1] * width))])
