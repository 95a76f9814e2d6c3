"""Finds the visits that boxes lie on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexing.batches import batches
from indexing.boxes import iou
from indexing.models import Video, Visit, VisitIndex
from indexing.networks.kinds import Kind
from indexing.tracking.packing import BLOCK_STEPS
from search.recognition.whole_things import is_round

Place = tuple[int, int, Sequence[float]]  # a video's id, a frame and a box

_WORN = 0.7  # the share of a pattern's box that lies in its wearer's
_TOUCHED = 0.4  # and the most that lies in anyone else's
_SMALL = 0.35  # the most of a visit's box that something on it covers
_CLEARLY_BETTER = 0.15


class Overlap(NamedTuple):
    visit: Visit
    box: Sequence[float]  # the visit's, on that frame
    iou: float
    of_box: float  # the share of the box that lies in the visit's
    of_visit: float  # and the other way round


def overlaps(places: Sequence[Place]) -> list[list[Overlap]]:
    """For each place, the visits that it touches, the best fit first."""
    near = _near(places)
    visits = Visit.objects.defer("views").in_bulk({pk for ids in near for pk in ids})
    found = []
    for (_, frame, box), ids in zip(places, near, strict=True):
        present = (visits[pk] for pk in ids if pk in visits)
        own = [_overlap(visit, on, box) for visit in present if (on := _box_on(visit, frame))]
        found.append(sorted((each for each in own if each.iou), key=lambda each: -each.iou))
    return found


def _box_on(visit: Visit, frame: int) -> list[float] | None:
    """A short visit's steps are unpacked once, however many hits lie in its time."""
    if visit.last_frame - visit.first_frame < BLOCK_STEPS:
        at = visit.steps["frame"].searchsorted(frame)
        if visit.steps["frame"][at] == frame:
            return list(visit.steps["box"][at].tolist())
    return visit.box_on(frame)


def _near(places: Sequence[Place]) -> list[list[int]]:
    """The ids of the visits that last over each place's frame, with one query for many videos."""
    frames = defaultdict(list)
    for video, frame, _ in places:
        frames[video].append(frame)
    spans = defaultdict(list)
    for videos in batches(list(frames)):
        own = [frame for video in videos for frame in frames[video]]
        rows = Visit.objects.filter(index__in=_ready(videos)).during(min(own), max(own))
        for video, *span in rows.values_list("index__video", "pk", "first_frame", "last_frame"):
            spans[video].append(span)
    tables = {video: np.array(spans[video], int).reshape(-1, 3).T for video in frames}
    return [
        ids[(first <= frame) & (frame <= last)].tolist()
        for video, frame, _ in places
        for ids, first, last in [tables[video]]
    ]


def _ready(videos: Sequence[int]) -> list[int]:
    indexes = VisitIndex.objects.filter(video__in=videos, status=VisitIndex.Status.READY)
    return list(indexes.values_list("pk", flat=True))


def _overlap(visit: Visit, own: Sequence[float], box: Sequence[float]) -> Overlap:
    fit, areas = iou(own, box), (box[2] * box[3], own[2] * own[3])
    shared = fit * sum(areas) / (1 + fit)
    return Overlap(visit, own, fit, *(shared and shared / area for area in areas))


def visit_round(video: Video, frame: int, box: Sequence[float]) -> Visit | None:
    """The one whose whole the box is round. None if two fit about as well."""
    (found,) = overlaps([(video.pk, frame, box)])
    found = [each for each in found if is_round(box, each.box, each.visit.group)]
    if not found or any(found[0].iou - other.iou < _CLEARLY_BETTER for other in found[1:]):
        return None
    return found[0].visit


def visit_wearing(video: Video, frame: int, box: Sequence[float]) -> bool:
    """Whether the box is a small part of some person."""
    (found,) = overlaps([(video.pk, frame, box)])
    return any(each.of_visit <= _SMALL for each in _people(found, _WORN))


def wearers(places: Sequence[Place]) -> list[int | None]:
    """The id of the person's visit that each lies on. None if it could be either of two."""
    touched = [_people(found, _TOUCHED) for found in overlaps(places)]
    return [
        people[0].visit.pk if len(people) == 1 and people[0].of_box >= _WORN else None
        for people in touched
    ]


def _people(found: Sequence[Overlap], share: float) -> list[Overlap]:
    return [each for each in found if each.visit.kind == Kind.PERSON and each.of_box >= share]
