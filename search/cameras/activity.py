"""When people or vehicles were about in a video. Footage that was not looked at is never quiet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, Q

from indexing.batches import batches
from indexing.models import Video, Visit, VisitIndex, footprints
from indexing.networks.kinds import Kind
from indexing.tracking.endings import Ending
from indexing.tracking.packing import PackedSteps
from search.coverage.extents import footage_spans
from search.filters.ranges import Span, intersect, union

PARKED_AFTER = 60  # seconds. A vehicle that stays longer counts only while it moves.
_MOVED = 0.25  # of the shorter side of its box, within the next constant
_STRIDE = 5  # seconds
_LONG_STAY = ~Q(kind=Kind.PERSON) & Q(end__gt=F("start") + PARKED_AFTER)


class Presence(NamedTuple):
    """A visit or, of a vehicle that parked, one of its movements."""

    start: float
    end: float
    is_person: bool


class ActiveStretch(NamedTuple):
    start: float
    end: float
    people: int
    vehicles: int


@dataclass
class Activity:
    """Of one video, in seconds from its first frame."""

    known: bool
    unknown: list[Span]
    presences: list[Presence] = field(default_factory=list)

    @property
    def is_quiet(self) -> bool:
        return self.known and not self.unknown and not self.presences

    @property
    def stretches(self) -> list[ActiveStretch]:
        """In order, with visits that overlap made one."""
        joined: list[ActiveStretch] = []
        for start, end, is_person in sorted(self.presences):
            is_joined = joined and start <= joined[-1].end
            last = joined.pop() if is_joined else ActiveStretch(start, end, 0, 0)
            counts = last.people + is_person, last.vehicles + (not is_person)
            joined.append(ActiveStretch(last.start, max(last.end, end), *counts))
        return joined


def activity_of(videos: Sequence[Video]) -> dict[int, Activity]:
    """By id, of videos and not of stills."""
    found = {}
    for batch in batches(videos):
        ready = VisitIndex.objects.filter(video__in=batch, status=VisitIndex.Status.READY)
        # By id, so that an index which is replaced meanwhile is not mixed with its successor.
        indexes = {row[0]: row[1:] for row in ready.values_list("video", "pk", "lost")}
        for video in batch:
            known, footage = video.pk in indexes, footage_spans(video)
            unknown = intersect(footage, map(tuple, indexes[video.pk][1])) if known else footage
            found[video.pk] = Activity(known, unknown)
        visits = Visit.objects.filter(index__in=[pk for pk, _ in indexes.values()])
        passing = visits.exclude(_LONG_STAY).values_list("video", "start", "end", "kind")
        for pk, start, end, kind in passing:
            found[pk].presences.append(Presence(start, end, kind == "person"))
        for stay in visits.filter(_LONG_STAY).values().iterator():
            moves = (Presence(*span, is_person=False) for span in _movements(stay))
            found[stay["video_id"]].presences.extend(moves)
    return found


def not_quiet(videos: list[Video]) -> Iterator[Video]:
    """Reads a few at a time, as the first is usually all that is wanted."""
    for batch in batches(videos, 20):
        activity = activity_of(batch)
        yield from (video for video in batch if not activity[video.pk].is_quiet)


def _movements(stay: Mapping[str, Any]) -> list[Span]:
    """A vehicle's coming and going, unless the video's own ends made them, and its moves."""
    start, end, reach = stay["start"], stay["end"], _MOVED * min(stay["box"][2:])
    spans = [(start, start + _STRIDE)] * (stay["before"] != Ending.VIDEO)
    spans += [(end - _STRIDE, end)] * (stay["after"] != Ending.VIDEO)
    if max(stay["right"] - stay["left"], stay["bottom"] - stay["top"]) > reach:
        steps = PackedSteps(stay["packed_steps"]).all()
        times = np.append(np.arange(start, end, 1.0), end)
        feet = np.column_stack([np.interp(times, steps["time"], x) for x in footprints(steps).T])
        moved = np.abs(feet[_STRIDE:] - feet[:-_STRIDE]).max(axis=1) > reach
        spans += zip(times[:-_STRIDE][moved].tolist(), times[_STRIDE:][moved].tolist(), strict=True)
    return union(spans)
