"""Which ways a visit went in the picture."""

import numpy as np

DIRECTIONS = ("left", "right", "towards", "away", "nowhere")

_WAYPOINTS = 12
_LEAST_TRAVEL = 0.5  # in its own heights
_ALSO = 0.45  # of the farthest that it went any way, from which another way counts too
_DISTANCE = 3.0  # from the camera, in its own heights: a guess that turns growth into travel


def directions_of(boxes: np.ndarray) -> list[str]:
    """Some of DIRECTIONS: several if it went aslant or turned back, and none for a single box."""
    if len(boxes) < 2:
        return []
    parts = np.array_split(boxes, min(_WAYPOINTS, len(boxes)))
    waypoints = np.array([part.mean(axis=0) for part in parts])
    first, last = waypoints[np.array(np.triu_indices(len(waypoints), 1))]
    change, growth = last - first, np.log(last[:, 2:].clip(1) / first[:, 2:].clip(1))
    shift = _agreed(change[:, :2], change[:, :2] + change[:, 2:])
    across, nearer = shift.T / max(waypoints[:, 3].mean(), 1)
    nearer += _DISTANCE * _agreed(*growth.T)  # before a low camera, that is all that shows
    ways = {"left": -across, "right": across, "towards": nearer, "away": -nearer}
    farthest = {name: each.max() for name, each in ways.items()}
    if (most := max(farthest.values())) < _LEAST_TRAVEL:
        return ["nowhere"]
    return [name for name, far in farthest.items() if far >= max(_ALSO * most, _LEAST_TRAVEL)]


def _agreed(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The change that two sides of a box share, since either may be hidden behind something."""
    return np.clip(0, np.minimum(one, other), np.maximum(one, other))
