"""How much of a source a zone's list accounts for, and what to say of the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from indexing.footage.visits import progress_of
from indexing.models import Video, VisitIndex
from search.coverage.extents import recorded_within, wanted_seconds, wanted_stills
from search.filters.ranges import (
    DateFilter,
    Span,
    contains,
    intersect,
    length,
    spans_where,
    subtract,
)
from search.models import Zone
from search.wording import count, duration, position
from search.zones.services import is_same_shape


@dataclass
class ZoneSource:
    """One source of a zone's camera."""

    video: Video
    index: VisitIndex | None  # None if none of it was looked at
    spans: list[Span] = field(default_factory=list)  # wanted: seconds, or the frames of stills
    still_times: Sequence[datetime | None] = ()
    watched: float = 0  # of those
    has_gaps: bool = False
    is_waiting: bool = False
    remarks: list[str] = field(default_factory=list)

    @property
    def looked_at(self) -> str:
        return "none" if self.index is None else "part" if self.has_gaps else "all"

    def leave_out(self, why: str) -> None:
        self.index, self.watched, self.remarks = None, 0, [why]


def account_for(
    zone: Zone, video: Video, index: VisitIndex | None, dates: DateFilter
) -> ZoneSource | None:
    """None if it is outside the dates. One with no ready index must come from `with_forests`."""
    source = ZoneSource(video, index)
    sizes = _want_stills(source, dates) if video.is_stills else _want_seconds(source, dates)
    if not source.spans:
        return None
    if not video.searchable:
        source.leave_out("It was taken out of searches.")
    elif video.is_stills and zone.shape == Zone.Shape.LINE:
        source.leave_out("Nobody can be seen to cross a line in stills.")
    elif index is None:
        _note_progress(source)
    else:
        (_note_unread_stills if video.is_stills else _note_gaps)(source, index)
        if not all(is_same_shape(size, zone.size) for size in sizes):
            source.remarks.append("It has another shape, so the zone was stretched to fit it.")
        moments = [video.clock_time(0, time) for time in source.still_times or [None]]
        if dates != DateFilter() and None in moments:
            source.remarks.append("What has no recording time is listed whatever the dates.")
    return source


def _want_seconds(source: ZoneSource, dates: DateFilter) -> set[tuple[int, int]]:
    video = source.video
    if recorded_within(video, wanted := wanted_seconds(video, dates)):
        source.spans = wanted
    return {(video.width, video.height)} if video.width and video.height else set()


def _want_stills(source: ZoneSource, dates: DateFilter) -> set[tuple[int, int]]:
    stills = list(source.video.stills.values_list("recorded_in_file", "width", "height"))
    source.still_times = [time for time, _, _ in stills]
    source.spans = spans_where(wanted_stills(source.video, dates, source.still_times))
    return {(width, height) for _, width, height in stills if width and height}


def _note_progress(source: ZoneSource) -> None:
    status, done, error, _ = progress_of(source.video)
    if status in (VisitIndex.Status.FAILED, VisitIndex.Status.CANCELLED):
        source.leave_out(f"Its people and vehicles have not been found. {error or 'Cancelled.'}")
    else:
        percent = math.floor(100 * done)
        source.leave_out(f"Its people and vehicles are still being found ({percent}%).")
        source.is_waiting = True


def _note_gaps(source: ZoneSource, index: VisitIndex) -> None:
    video = source.video
    wanted = recorded_within(video, source.spans)
    lost = [(start, end) for start, end in index.lost + video.missing]
    source.watched = length(subtract(wanted, lost))
    if gaps := intersect(wanted, lost):
        how_much, first = duration(length(gaps)), position(gaps[0][0])
        source.remarks.append(f"{how_much} could not be looked at, the first of it at {first}.")
    if video.unread_seconds:
        source.remarks.append(f"About {duration(video.unread_seconds)} of its file was not read.")
    if index.camera_moved is not None:
        source.remarks.append(
            f"The camera moves, first at {position(index.camera_moved)}, "
            "so the zone is not always on the same ground."
        )
    source.has_gaps = bool(source.remarks)


def _note_unread_stills(source: ZoneSource, index: VisitIndex) -> None:
    unread = [(first, end) for first, end in index.unread_frames]
    source.watched = length(subtract(source.spans, unread))
    partly = np.array(source.video.stills.exclude(unread="").values_list("frame", flat=True))
    missed = intersect(source.spans, unread)
    if number := length(missed) + contains(subtract(source.spans, unread), partly).sum():
        source.remarks.append(f"{count(number, 'picture')} could not be looked at in full.")
        source.has_gaps = True
