"""One set of boxes for each frame, from motion and the detector together.

Motion leads where it shows clean upright figures, where scans are rare, and where the detector sees
few of those who move. The detector then says what each blob is, and adds vehicles and whoever
motion misses. Elsewhere the detector leads, and motion fills its gaps if the background is clean.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from indexing.boxes import overlaps, shared_areas
from indexing.tracking.figures import find_figures
from indexing.tracking.flow import carry
from indexing.tracking.reading import Frame
from indexing.tracking.scanning import LONGEST_INTERVAL, DetectorPass, Scanner
from indexing.tracking.scenery import Scenery
from indexing.tracking.tracklets import UNKNOWN, are_compatible, is_vehicle, observations

_FREQUENT = 0.55  # seconds between scans
_RELIABLE = 0.5  # the share of motion that the detector must explain
_LEAST_CARRIED = 0.9  # score. A weaker detection only says what a blob is.
_CERTAIN = 0.995
_UNMOVED = 0.06  # the share of foreground in a box that holds only background
_PART = 0.55  # of the usual height there
_SAME = 0.3  # overlap
_FILLER = 0.5  # a score that carries a track on, and starts none
_STIRRED = 0.25  # the share of foreground in a box, at which what it holds is not background


def by_motion(frame: Frame, scenery: Scenery, hidden: Iterable[np.ndarray] = ()) -> np.ndarray:
    """The observations that the foreground gives, outside the `hidden` boxes."""
    if frame.foreground is None or not len(frame.blobs):
        return observations(np.empty((0, 4)), 0, UNKNOWN)
    foreground = frame.foreground.copy()
    for box in hidden:
        foreground[frame.window(box + np.tile(box[2:], 2) * (-0.1, -0.1, 0.2, 0.2))] = 0
    found = find_figures(foreground, scenery.perspective)
    return observations(found[:, :4] * frame.scale, found[:, 4], UNKNOWN)


def by_both(
    frames: Iterable[Frame], scenery: Scenery, scanner: Scanner
) -> Iterator[tuple[Frame, np.ndarray]]:
    """Each frame with its observations. Frames are held back until the next scan."""
    held: list[Frame] = []
    opening, is_first = None, True
    for frame in frames:
        held.append(frame)
        closing = scanner.scan(frame)
        if closing or frame.time - held[0].time > LONGEST_INTERVAL:
            yield from _between(held, opening, closing, scenery, is_first)
            held, opening, is_first = [frame], closing, False
    if held:
        yield from _between(held, opening, None, scenery, is_first)


def _between(
    frames: list[Frame],
    opening: DetectorPass | None,
    closing: DetectorPass | None,
    scenery: Scenery,
    is_first: bool,
) -> Iterator[tuple[Frame, np.ndarray]]:
    """The first frame was the last of the run before, if there was one, and is not given again."""
    first, last = _trusted(opening, frames[0], scenery), _trusted(closing, frames[-1], scenery)
    latest = closing or opening
    is_reliable = latest is not None and latest.explained >= _RELIABLE
    has_figures = scenery.is_clean and scenery.perspective and frames[-1].foreground is not None
    leads = is_reliable and not has_figures and frames[-1].time - frames[0].time <= _FREQUENT
    for frame, carried in list(zip(frames, carry(frames, first, last), strict=True))[
        not is_first :
    ]:
        seen = _fused(frame, carried, scenery, leads)
        if closing and frame is frames[-1]:
            _examine(seen, closing, is_reliable)
        yield frame, seen


def _trusted(scan: DetectorPass | None, frame: Frame, scenery: Scenery) -> np.ndarray:
    """The rows that are worth carrying."""
    if scan is None:
        return np.empty((0, 7))
    rows = scan.found[scan.found[:, 4] >= _LEAST_CARRIED]
    if scenery.is_clean and frame.foreground is not None:
        # What is part of the background was judged there, with a clearer view. This is a bollard.
        rows = rows[(frame.moving(rows[:, :4]) > _UNMOVED) | (rows[:, 4] >= _CERTAIN)]
        if scenery.perspective:  # a head above a sign would break its owner's track
            slope, intercept = scenery.perspective
            tall = slope * (rows[:, 1] + rows[:, 3]) + intercept * frame.scale
            rows = rows[is_vehicle(rows[:, 5]) | (rows[:, 3] > _PART * tall)]
    return rows


def _fused(frame: Frame, carried: np.ndarray, scenery: Scenery, leads: bool) -> np.ndarray:
    if leads and not scenery.is_clean:
        return carried
    fixed = _fixtures(frame, scenery)
    carried = carried[_overlap(carried, fixed) < 0.5]
    is_driving = is_vehicle(carried["kind"]) & (frame.moving(carried["box"]) > _STIRRED)
    moving = by_motion(frame, scenery, carried["box"][is_driving])
    moving = moving[_overlap(moving, fixed) < 0.5]
    if leads:
        moving = moving[_covered(moving, carried) < _SAME]
        moving["score"] = moving["score"].clip(max=_FILLER)
    else:
        carried = carried[is_vehicle(carried["kind"]) | (_covered(carried, moving) < _SAME)]
    return np.concatenate([fixed, carried, moving])


def _fixtures(frame: Frame, scenery: Scenery) -> np.ndarray:
    """Those who are part of the background, unless the picture differs where they were."""
    rows = scenery.fixtures
    rows = rows[(frame.moving(rows[:, :4]) < _STIRRED) & (frame.foreground is not None)]
    fixed = observations(rows[:, :4], rows[:, 4], rows[:, 5])
    fixed["verdict"], fixed["outline"], fixed["bag"] = rows[:, 4], rows[:, :4], rows[:, 6]
    return fixed


def _overlap(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The most that each overlaps another that may be the same thing."""
    table = overlaps(own["box"], others["box"]) * are_compatible(own["kind"], others["kind"])
    return table.max(axis=1, initial=0)


def _covered(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    return shared_areas(own["box"], others["box"]).sum(axis=1) / own["box"][:, 2:].prod(axis=1)


def _examine(seen: np.ndarray, scan: DetectorPass, is_reliable: bool) -> None:
    """Note on each observation what the detector made of it."""
    table = overlaps(seen["box"], scan.found[:, :4])
    table *= are_compatible(seen["kind"], scan.found[:, 5])
    is_found = table.max(axis=1, initial=0) >= _SAME
    if is_found.any():
        rows = scan.found[table[is_found].argmax(axis=1)]
        seen["verdict"][is_found], seen["kind"][is_found] = rows[:, 4], rows[:, 5]
        seen["outline"][is_found], seen["bag"][is_found] = rows[:, :4], rows[:, 6]
    was_searched = shared_areas(seen["box"], scan.region[None])[:, 0] > 0
    seen["missed"] = was_searched & ~is_found & is_reliable
