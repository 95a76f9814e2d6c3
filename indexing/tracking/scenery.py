"""What is learned about a view from glimpses of the minutes around, before anyone is tracked."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from indexing.media.survey import Survey
from indexing.tracking.background import Background, median_picture
from indexing.tracking.figures import Perspective, learn_perspective
from indexing.tracking.reading import Frame, read_frames
from indexing.tracking.scanning import detect_in_picture
from indexing.tracking.tracklets import spread_out

_CONTEXT_SECONDS = 120  # from which a background is made, for the minute in its middle
_GLIMPSES = 31
_SHORTEST_CLEAN = 20  # seconds. In a shorter video, slow walkers become part of the background.
_CROWDED = 0.08  # the usual share of foreground, beyond which blobs are seldom single people
_LEAST_FIXTURE = 0.7  # score


class Scenery(NamedTuple):
    background: Background | None = None  # None if the camera moves
    perspective: Perspective | None = None  # None unless most that moves is upright people
    is_clean: bool = False  # whether motion alone can be trusted to show who is there
    # The detector's rows for whoever is part of the background: parked, seated or standing.
    fixtures: np.ndarray = np.empty((0, 7))


def context_of(survey: Survey, frames: range) -> range:
    """From well before to well after `frames`."""
    step = _CONTEXT_SECONDS / 2
    start = (sum(survey.span(frames)) / 2 // step - 0.5) * step
    start = max(min(start, survey.duration - _CONTEXT_SECONDS), 0)
    first, end = survey.times.searchsorted([start, start + _CONTEXT_SECONDS]).tolist()
    return range(first, end) or frames  # a recorder may have paused for all that time


def learn_scenery(path: Path, survey: Survey, context: range, use_detector: bool) -> Scenery:
    glimpses = _glimpses(path, survey, context)
    if not glimpses:
        return Scenery()
    background = Background([each.small for each in glimpses])
    masks = [mask for each in glimpses if (mask := background.foreground(each.small)) is not None]
    if 2 * len(masks) < len(glimpses):  # then the background itself is a blur
        return Scenery()
    is_crowded = np.median([cv2.mean(mask)[0] / 255 for mask in masks]) > _CROWDED
    is_clean = survey.duration >= _SHORTEST_CLEAN and not is_crowded
    scenery = Scenery(background, learn_perspective(masks), is_clean)
    if not (use_detector and is_clean):
        return scenery
    found = detect_in_picture(median_picture([each.detail for each in glimpses]))
    found[:, :4] *= glimpses[0].detail_scale
    return scenery._replace(fixtures=found[found[:, 4] >= _LEAST_FIXTURE])


def _glimpses(path: Path, survey: Survey, frames: range) -> list[Frame]:
    keys, (start, end) = survey.key_frames, survey.span(frames)
    keys = keys[(frames.start <= keys) & (keys < frames.stop)]
    if len(keys) <= _GLIMPSES / 3:
        return list(read_frames(path, survey, frames, _GLIMPSES / max(end - start, 1)))
    chosen = spread_out(keys, _GLIMPSES).tolist()  # each costs one frame's decoding
    return [each for key in chosen for each in read_frames(path, survey, range(key, key + 1), None)]
