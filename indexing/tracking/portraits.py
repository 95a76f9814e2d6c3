"""Chooses and describes the views by which a visit is shown and recognised."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from indexing.attributes.colours import colour_shares
from indexing.boxes import iou
from indexing.media.crops import VIEW_MARGIN, encode_crop
from indexing.media.errors import UnreadableMedia
from indexing.media.survey import Survey
from indexing.media.video import read_frame
from indexing.networks import appearance
from indexing.tracking.background import Background
from indexing.tracking.reading import Frame
from indexing.tracking.tracklets import Portrait, Tracklet, is_vehicle
from indexing.tracking.verification import travel
from indexing.tracking.views import clear_views

MOST_VIEWS = 5
_STILL = 0.1  # sizes: whatever has moved less looks the same throughout
# On each side, in the box's own sides. A vehicle's views are described as differently framed, so
# that recognition learns to overlook the framing. They are shown with room for mirrors and wheels.
_FRAMINGS, _ROOM = (0, 0.08, -0.08, 0.08, -0.08), 0.08


def with_portraits(
    tracklets: Sequence[Tracklet],
    path: Path,
    survey: Survey,
    background: Background | None,
    on_frame: Callable[[int], None],
) -> list[Tracklet]:
    """The frames are read again, at full size, since only hindsight shows which are clearest."""
    wanted = defaultdict(list)
    for number, steps in enumerate(each.steps for each in tracklets):
        boxes = np.where(steps["verdict"][:, None] > 0, steps["outline"], steps["box"])
        clarity = _clarity(steps, boxes)
        chosen = clear_views(boxes, clarity, MOST_VIEWS if travel(steps) > _STILL else 1)
        for at, framing in zip(chosen, _FRAMINGS, strict=False):
            wanted[int(steps["frame"][at])].append((number, boxes[at], float(clarity[at]), framing))
    are_vehicles = is_vehicle([each.kind for each in tracklets]).tolist()
    portraits: list[list[Portrait]] = [[] for _ in tracklets]
    for frame in sorted(wanted):
        on_frame(frame)
        with suppress(UnreadableMedia):
            pixels = read_frame(path, survey, frame)
            foreground = Frame.of(frame, 0, pixels, background).foreground
            for number, box, value, framing in wanted[frame]:
                group, described = "vehicle" if are_vehicles[number] else "person", box
                colours = colour_shares(pixels, box, group, foreground)
                if are_vehicles[number]:
                    described, box = (_widened(box, by, pixels) for by in (framing, _ROOM))
                (vector,) = appearance.describe(pixels, described[None], group)
                picture = encode_crop(pixels, box, VIEW_MARGIN)
                portraits[number].append(
                    Portrait(frame, box, vector, value, are_vehicles[number], colours, picture)
                )
    return [
        each._replace(portraits=tuple(own)) for each, own in zip(tracklets, portraits, strict=True)
    ]


def best_portraits(tracklet: Tracklet) -> list[Portrait]:
    """Of those from all its chunks, a few that are spread over the visit, the clearest first."""
    as_vehicle = is_vehicle(tracklet.kind)
    own = [each for each in tracklet.portraits if each.is_vehicle == as_vehicle]
    if not own:
        return []
    boxes, clarity = np.array([each.box for each in own]), np.array([each.clarity for each in own])
    chosen = [own[at] for at in clear_views(boxes, clarity, MOST_VIEWS)]
    # The first stands for the visit, so it should not be a small or odd one, or of someone else.
    scales = appearance.scales("vehicle" if as_vehicle else "person")
    vectors = np.array([each.vector for each in chosen]) * scales
    plainness = np.array([each.clarity * each.box[3] for each in chosen])
    worth = vectors @ vectors.mean(axis=0) * plainness**0.2
    return [chosen[at] for at in np.argsort(-worth, kind="stable")]


def _widened(box: np.ndarray, margin: float, pixels: np.ndarray) -> np.ndarray:
    corners = box[:2] + np.outer([-margin, 1 + margin], box[2:])
    low, high = corners.clip(0, pixels.shape[1::-1])
    return np.r_[low, high - low]


def _clarity(steps: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Highest where they are alone, whole, of their usual shape, and the detector agrees."""
    trust = np.maximum(steps["score"], steps["verdict"]) * steps["confidence"]
    shapes = np.log(boxes[:, 2] / boxes[:, 3])
    trust *= (1 - steps["covered"]) ** 2 * np.exp(-abs(shapes - np.median(shapes)))
    trust *= [iou(*pair) for pair in zip(boxes.tolist(), steps["box"].tolist(), strict=True)]
    return trust * (0.6 + 0.4 * steps["verdict"]) * np.where(steps["at_edge"], 0.6, 1)
