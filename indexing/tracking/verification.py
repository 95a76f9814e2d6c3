"""Tells people and vehicles from whatever else moves, and from slips of the detector."""

from itertools import permutations

import numpy as np

from indexing.boxes import shared_areas
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import PERSON, Tracklet, is_vehicle, spread_out

_SOLID = 0.15  # the share of foreground in the box of something that really moves
_LEAST_SURE, _MOST_MISSES = 3, 2  # scans


def is_real(tracklet: Tracklet, parameters: TrackerParameters) -> bool:
    """Either the detector is sure of it, or it goes somewhere and the detector does not deny it.

    Trees and clocks go nowhere. People seen from overhead do, though the detector finds few.
    """
    steps = tracklet.steps
    verdict, travels = steps["verdict"].max(), travel(steps) >= parameters.least_travel
    if len(steps) < 3 or not (travels or tracklet.end - tracklet.start >= parameters.shortest):
        return False
    if steps["waited"][1:].sum() < parameters.least_seen * (tracklet.end - tracklet.start):
        return False  # a chain of slips
    if (steps["verdict"] >= parameters.sure).sum() >= _LEAST_SURE:
        return True
    is_denied = not verdict and steps["missed"].sum() > _MOST_MISSES
    is_solid = np.median(steps["moving"]) >= _SOLID
    return bool(travels and is_solid and not is_denied)


def without_parts(tracklets: list[Tracklet]) -> list[Tracklet]:
    """The detector may take a lorry's cab for a van, which then travels inside the lorry's box."""
    vehicles = [each for each in tracklets if is_vehicle(each.kind) and travel(each.steps) > 0.5]
    parts = {id(a) for a, b in permutations(vehicles, 2) if _is_inside(a, b)}
    return [each for each in tracklets if id(each) not in parts]


def _is_inside(part: Tracklet, whole: Tracklet) -> bool:
    if part.end < whole.start or whole.end < part.start:
        return False
    steps = spread_out(part.steps, 20)
    at = whole.steps["frame"].searchsorted(steps["frame"]).clip(max=len(whole.steps) - 1)
    own, other = steps["box"], whole.steps["box"][at]
    areas = own[:, 2:].prod(axis=1)
    is_held = shared_areas(own, other).diagonal() > 0.8 * areas
    return bool((is_held & (areas < other[:, 2:].prod(axis=1))).mean() > 0.8)


def travel(steps: np.ndarray) -> float:
    """How far it went, in its own size. A blob that only swells or shrinks has gone nowhere."""
    low, sides = steps["box"][:, :2], steps["box"][:, 2:]
    distances = np.minimum(np.ptp(low, axis=0), np.ptp(low + sides, axis=0))
    # Someone who is close to the camera does not travel by shifting their weight.
    sizes = sides.max(axis=1) if (steps["kind"] == PERSON).any() else steps["size"]
    return float(np.hypot(*distances) / np.median(sizes))
