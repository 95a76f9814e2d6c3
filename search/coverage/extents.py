"""When each source's footage lies, and how much of it a search's dates want."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Max, Min, Q, QuerySet

from indexing.models import Still, Video, even_stretches
from search.filters.ranges import DateFilter, Span, intersect, subtract, union

PARTLY_READ = Q(error="") & ~Q(unread="")


class Stills(NamedTuple):
    """What a folder's pictures come to, by the times in their files."""

    total: int = 0
    dated: int = 0
    earliest: datetime | None = None
    latest: datetime | None = None
    partly_read: int = 0


def stills_of(videos: Iterable[Video]) -> defaultdict[int, Stills]:
    time = "recorded_in_file"
    folders = Still.objects.filter(video__in=videos).order_by().values_list("video")
    rows = folders.annotate(all=Count("pk"), dated=Count(time), first=Min(time), last=Max(time))
    rows = rows.annotate(partly_read=Count("pk", filter=PARTLY_READ))
    return defaultdict(Stills, {pk: Stills(*facts) for pk, *facts in rows})


def extent_of(video: Video, stills: Stills) -> Span | None:
    """When the footage starts and ends by its corrected clock, in seconds since 1970."""
    if video.is_stills:
        start, end = video.clock_time(0, stills.earliest), video.clock_time(0, stills.latest)
        return (start.timestamp(), end.timestamp()) if start and end else None
    if (first := video.clock_time(0)) is None:
        return None
    low, high = _reach(video)
    return first.timestamp() + low, first.timestamp() + high


class ClockRun(NamedTuple):
    """Seconds of a video through which its clock ran evenly, and the clock at either end."""

    start: float
    end: float
    clock_start: float
    clock_end: float

    def second_at(self, clock: float) -> float:
        return float(np.interp(clock, self[2:], self[:2]))


def clock_runs(video: Video, spans: Sequence[Span], origin: float) -> list[ClockRun]:
    """The spans, cut where the clock jumps. It shows `origin` at the first frame."""
    return [
        ClockRun(a, b, origin + elapsed + rate * (a - start), origin + elapsed + rate * (b - start))
        for start, end, elapsed, rate in even_stretches(video.knots)
        for a, b in intersect([(start, end)], spans)
    ]


def on_clock(video: Video, spans: Sequence[Span]) -> list[Span]:
    """Seconds of a video as seconds from the start of its extent, as its clock may jump."""
    return [run[2:] for run in clock_runs(video, spans, -_reach(video)[0])]


def _reach(video: Video) -> Span:
    """The least and the most that its clock is ahead of what it showed at the first frame."""
    stretches = list(even_stretches(video.knots, video.duration or 0))
    ends = [elapsed + rate * (end - start) for start, end, elapsed, rate in stretches]
    return min(elapsed for _, _, elapsed, _ in stretches), max(ends)


def still_times(videos: Iterable[Video]) -> defaultdict[int, list[datetime | None]]:
    """The time in each still's file, by folder and in order of frame."""
    times = defaultdict(list)
    for pk, time in Still.objects.filter(video__in=videos).values_list("video", "recorded_in_file"):
        times[pk].append(time)
    return times


def recorded_within(video: Video, spans: Iterable[Span]) -> list[Span]:
    return subtract(spans, map(tuple, video.pauses))


def footage_spans(video: Video) -> list[Span]:
    """The seconds that have frames."""
    return subtract([(0, video.duration or 0)], map(tuple, video.pauses + video.missing))


def full_duration(video: Video) -> float:
    """Footage that is not yet surveyed could have any length, and a file cut short had more."""
    return max([video.duration or math.inf, *(end for _, end in video.missing)])


def count_wanted(videos: QuerySet[Video], dates: DateFilter) -> int:
    """How many of the videos have any footage within the dates."""
    if dates == DateFilter():
        return videos.count()
    times = still_times(videos)
    return sum(
        any(wanted_stills(video, dates, times[video.pk]))
        if video.is_stills
        else bool(recorded_within(video, wanted_seconds(video, dates)))
        for video in videos.prefetch_related("case")
    )


def wanted_seconds(video: Video, dates: DateFilter) -> list[Span]:
    origin, duration, zone = video.corrected, full_duration(video), video.case.zone
    if origin is None or not video.knots or dates == DateFilter():
        return dates.wanted(origin, duration, zone)
    spans: list[Span] = []
    for start, end, elapsed, rate in even_stretches(video.knots, duration):
        length = max(rate * (end - start), 1e-3)  # a picture may freeze, and its clock with it
        wanted = dates.wanted(origin + timedelta(seconds=elapsed), length, zone)
        edges = np.interp(np.ravel(wanted), (0, length), (start, end)).tolist()
        spans += zip(edges[::2], edges[1::2], strict=True)
    return union(spans)


def wanted_stills(video: Video, dates: DateFilter, times: Sequence[datetime | None]) -> list[bool]:
    admits = cache(lambda time: dates.admits(video.clock_time(0, time), video.case.zone))
    return [admits(time) for time in times]
