"""Tells people and vehicles from whatever else moves, and from slips of the detector."""

import numpy as np

from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import Tracklet

_SOLID = 0.15  # the share of foreground in the box of something that really moves
_MOST_MISSES = 2


def is_real(tracklet: Tracklet, parameters: TrackerParameters) -> bool:
    """Either the detector is sure of it, or it goes somewhere and the detector does not deny it.

    Trees and clocks go nowhere. People seen from overhead do, though the detector finds few.
    """
    steps = tracklet.steps
    if len(steps) < 3 or tracklet.end - tracklet.start < parameters.shortest:
        return False
    verdict = steps["verdict"].max()
    if verdict >= parameters.sure:
        return True
    is_denied = not verdict and steps["missed"].sum() > _MOST_MISSES
    is_solid = np.median(steps["moving"]) >= _SOLID
    return bool(is_solid and not is_denied and travel(steps) >= parameters.least_travel)


def travel(steps: np.ndarray) -> float:
    """How far it went, in its own size. A blob that only swells or shrinks has gone nowhere."""
    low, sides = steps["box"][:, :2], steps["box"][:, 2:]
    distances = np.minimum(np.ptp(low, axis=0), np.ptp(low + sides, axis=0))
    return float(np.hypot(*distances) / np.median(sides.max(axis=1)))
