"""Traces a boxed thing from where the box was drawn, to see how else it looks.

A plain bag on the ground shares no patch with the same bag in a hand. But between the two it
changes only a little from one frame to the next, so a template that keeps learning stays on it.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from indexing.boxes import Box, boxes_along, iou, overlaps, pixels_under
from indexing.engine.samples import Sample
from indexing.media.crops import crop_window
from search.engine.comparing import Template, compare, template_of
from search.engine.rendering import crop_size, crop_with_context
from search.engine.sightings import RankedSighting

SECONDS, FRAMES_PER_SECOND = 8.0, 10.0  # traced each way
_REACH = 5  # of the box's longer sides, each way
_SIDE = 72  # pixels; a larger box is shrunk to this, with all that is round it
_CORE, _CROP_SIDE = 0.6, 128  # of the box's sides; pixels
_PATH_STEPS = 4  # between two rows of a path
_TEMPERATURE = 0.02
_LEARNING, _ANCHORING = 0.17, 0.08  # the shares of each frame, and of the query, in the template
_LOST = 0.45  # cosine
_FRAMES_PER_VIEW = 10
_UNCHANGED = 0.75  # the correlation of a place with what it showed at the start
_SAME_PLACE, _SAME_THING, _UNMOVED = 0.4, 0.3, 0.35  # intersections over union


class View(NamedTuple):
    pixels: np.ndarray
    box: Box


def moments_at(sighting: RankedSighting, box: Box) -> np.ndarray:
    """When its path, taken in small steps, is at the box: rows of a time and its own box."""
    times = sighting.path[:, 0]
    times = np.interp(np.arange(0, len(times), 1 / _PATH_STEPS), range(len(times)), times)
    boxes = boxes_along(sighting.path, times)
    return np.c_[times, boxes][overlaps(boxes, np.array([box]))[:, 0] > _SAME_PLACE]


def covers(sighting: RankedSighting, other: RankedSighting) -> bool:
    """Whether it takes in the other's best frame."""
    is_in_view = sighting.key == other.key and sighting.start <= other.time <= sighting.end
    return is_in_view and _overlap_at(sighting, other, other.time) > _SAME_THING


def are_rivals(first: RankedSighting, second: RankedSighting) -> bool:
    """Whether two sightings of one video are in different places at the same time."""
    start, end = max(first.start, second.start), min(first.end, second.end)
    return start <= end and _overlap_at(first, second, (start + end) / 2) <= _SAME_THING


def _overlap_at(first: RankedSighting, second: RankedSighting, time: float) -> float:
    return iou(*(boxes_along(each.path, time).tolist() for each in (first, second)))


def trace(query: View, start: Box, samples: Iterable[Sample], backwards: bool) -> list[View]:
    """Views of the thing at `start`, once it has moved. Raises ModelsUnavailable."""
    windows = (_window(sample.pixels, start) for sample in samples)
    views = list(_follow(query, reversed(list(windows)) if backwards else windows))
    moved = [view for view in views if _has_moved(views[0], view)]
    return moved[::_FRAMES_PER_VIEW] + moved[-1:]


def _has_moved(first: View, view: View) -> bool:
    """A box that stays may be on the place where the thing was. So may one that has slipped."""
    if iou(first.box, view.box) > _UNMOVED:
        return False
    before, now = (each.pixels[pixels_under(view.box)] for each in (first, view))
    return cv2.matchTemplate(before, now, cv2.TM_CCOEFF_NORMED).item() < _UNCHANGED


def _window(pixels: np.ndarray, box: Box) -> View:
    window, place = crop_window(pixels.shape, box, _REACH)
    scale = min(_SIDE / max(box[2:]), 1)
    x, y, width, height = (scale * each for each in place)
    shrunk = cv2.resize(pixels[window], None, None, scale, scale, cv2.INTER_AREA)
    return View(shrunk, (x, y, width, height))


def _follow(query: View, windows: Iterable[View]) -> Iterator[View]:
    """Only the core of the box is followed. Its edges hold background, which stays behind."""
    size = crop_size(query.box, _CROP_SIDE)
    own = template_of(crop_with_context(query.pixels, _core(query.box), size))
    template, box = None, None
    for pixels, start in windows:
        box = box or start
        crop = crop_with_context(pixels, _core(box), size)
        template = template or _blend(own, template_of(crop), 0.5)
        cosine, shift, _, seen = compare(template, _TEMPERATURE, crop)
        corner = box[:2] + _CORE * shift * box[2:]
        if cosine < _LOST or corner.min() < 0 or (corner + box[2:] > pixels.shape[1::-1]).any():
            return
        box = float(corner[0]), float(corner[1]), box[2], box[3]
        yield View(pixels, box)
        template = _blend(_blend(template, seen, _LEARNING), own, _ANCHORING)


def _core(box: Box) -> Box:
    x, y, width, height = box
    rim = (1 - _CORE) / 2
    return x + rim * width, y + rim * height, _CORE * width, _CORE * height


def _blend(first: Template, second: Template, share: float) -> Template:
    return Template._make(a + share * (b - a) for a, b in zip(first, second, strict=True))
