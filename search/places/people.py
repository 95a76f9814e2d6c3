"""Who was near a place when it changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexing.boxes import Box
from indexing.models import Video, Visit, VisitIndex
from search.filters.ranges import Span, intersect

_AROUND = 10.0  # seconds before and after a change
_MOST_LISTED = 12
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
    """`stretches` hold the change. Whoever was close for longest as it happened comes first."""
    found, is_known = [], True
    for video, (start, end) in stretches:
        index = video.visit_indexes.filter(status=VisitIndex.Status.READY).first()
        low, high = start - _AROUND, end + _AROUND
        is_known &= bool(index and not intersect([(low, high)], map(tuple, index.lost)))
        for visit in index.visits.filter(start__lte=high, end__gte=low) if index else ():
            steps, visit.video = visit.steps, video
            corners, sizes = steps["box"][:, :2], steps["box"][:, 2:]
            gaps = np.maximum(box[:2] - corners - sizes, corners - box[:2] - box[2:])
            distances = np.hypot(*gaps.clip(min=0).T)
            seconds_away = abs(steps["time"] - steps["time"].clip(start, end))
            in_space = 1 - distances / (_WITHIN_REACH * sizes[:, 1].clip(min=1))
            closeness = in_space.clip(min=0) * (1 - seconds_away / _AROUND).clip(min=0) ** 2
            if closeness.any():
                best = closeness.argmax()
                frame, time = steps[["frame", "time"]][best].tolist()
                near = NearVisit(visit, frame, time, round(float(distances[best]), 1))
                found.append((closeness.sum(), near))
    ranked = [near for _, near in sorted(found, key=lambda each: -each[0])]
    return Company(ranked[:_MOST_LISTED], len(ranked), is_known)
