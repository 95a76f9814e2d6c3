"""Who was near a place when it changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexing.boxes import Box
from indexing.models import Video, Visit, VisitIndex
from search.filters.ranges import Span, intersect

AROUND = 10.0  # seconds before and after a change
MOST_LISTED = 12
_WITHIN_REACH = 0.75  # of a visit's own height, from its box to the change


class NearVisit(NamedTuple):
    visit: Visit
    frame: int  # on which it was nearest
    time: float
    distance: float  # pixels between its box and the change


class Company(NamedTuple):
    nearest: list[NearVisit]
    number: int
    is_known: bool  # whether people and vehicles were looked for in all of that time


def who_was_near(box: Box, stretches: Sequence[tuple[Video, Span]]) -> Company:
    """The nearest first. Of those who were at the place, whoever stayed longest leads."""
    found, is_known = [], True
    for video, (start, end) in stretches:
        index = video.visit_indexes.filter(status=VisitIndex.Status.READY).first()
        is_known &= bool(index and not intersect([(start, end)], map(tuple, index.lost)))
        for visit in index.visits.filter(start__lte=end, end__gte=start) if index else ():
            steps = visit.steps[(start <= visit.steps["time"]) & (visit.steps["time"] <= end)]
            corners, sizes = steps["box"][:, :2], steps["box"][:, 2:]
            gaps = np.maximum(box[:2] - corners - sizes, corners - box[:2] - box[2:])
            distances = np.hypot(*gaps.clip(min=0).T)
            if (distances <= _WITHIN_REACH * sizes[:, 1]).any():
                visit.video = video
                nearest = np.flatnonzero(distances == distances.min())
                frame, time = steps[["frame", "time"]][nearest[len(nearest) // 2]].tolist()
                near = NearVisit(visit, frame, time, round(float(distances.min()), 1))
                found.append(((near.distance, -len(nearest), visit.pk), near))
    ranked = [near for _, near in sorted(found, key=lambda each: each[0])]
    return Company(ranked[:MOST_LISTED], len(ranked), is_known)
