"""A camera's files by corrected time: which holds a moment, and which come before and after."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from django.db.models import F, Max, Min

from indexing.cases.cameras import spellings
from indexing.models import Case, Video
from search.coverage.extents import ClockRun, clock_runs, footage_spans
from search.filters.ranges import DateFilter

ALL_TIMES = DateFilter()
# All that placing a file in time reads. A case may have ten thousand.
CLOCK_FIELDS = (
    *("case", "name", "kind", "camera", "duration", "frame_count", "pauses", "missing", "revision"),
    *("recorded", "recorded_in_file", "source_in_file", "time_typed", "clock_knots", "correction"),
    "unread_seconds",
)


class Place(NamedTuple):
    """A moment of a video."""

    video: Video
    seconds: float
    clock: float  # seconds since 1970
    gap: float  # of the clock, from where the asker was. Negative if two files overlap.

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.clock, self.video.case.zone)


class Nearby(NamedTuple):
    previous: Place | None = None
    next: Place | None = None
    at: Place | None = None


@lru_cache(maxsize=1024)
def camera_order(name: str) -> tuple[bool, list[str | int], str]:
    """Camera 2 comes before Camera 10, and footage that names none comes last."""
    parts = re.split("([0-9]+)", name.casefold())
    return not name, [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def files_of(case: Case, camera: str | None = None, near: DateFilter = ALL_TIMES) -> list[Video]:
    """Of one camera or of all, with only their CLOCK_FIELDS. Blank is those with no camera.

    It leaves out only files that cannot lie between the start and the end of `near`.
    """
    start, end = (each and each.astimezone(UTC) for each in (near.start, near.end))
    videos = case.videos.only(*CLOCK_FIELDS).order_by("pk")
    if camera is not None:
        videos = videos.filter(camera__in=spellings(case.videos.all(), [camera]))
    even = videos.filter(kind=Video.Kind.VIDEO, clock_knots=[], missing=[], duration__isnull=False)
    if start:
        ahead = even.aggregate(most=Max(F("correction") + F("duration"), default=0.0))["most"]
        videos = videos.exclude(pk__in=even.filter(recorded__lt=start - timedelta(0, ahead)))
    if end:
        ahead = even.aggregate(least=Min("correction", default=0.0))["least"]
        videos = videos.exclude(pk__in=even.filter(recorded__gt=end - timedelta(0, ahead)))
    return list(videos)


def runs_of(video: Video) -> list[ClockRun]:
    """Its footage by the corrected clock. Stills, and undated or unread videos, have none."""
    origin = None if video.is_stills else video.clock_time(0)
    return clock_runs(video, footage_spans(video), origin.timestamp()) if origin else []


def neighbours_of(
    video: Video, keep: Callable[[list[Video]], Iterable[Video]] = lambda videos: videos
) -> Nearby:
    """The end of the file before and the start of the file after, of those that `keep` gives.

    Files go by their starts, so that one which overlaps another is not passed over.
    """
    if not video.camera or not (own := runs_of(video)):
        return Nearby()
    runs = {each: runs_of(each) for each in files_of(video.case, video.camera)} | {video: own}
    ordered = sorted(filter(runs.get, runs), key=lambda each: (runs[each][0].clock_start, each.pk))
    place = ordered.index(video)
    before = next(iter(keep(ordered[:place][::-1])), None)
    after = next(iter(keep(ordered[place + 1 :])), None)
    return Nearby(
        _end_of(before, runs[before][-1], own[0].clock_start) if before else None,
        _start_of(after, runs[after][0], own[-1].clock_end) if after else None,
    )


def footage_near(videos: Iterable[Video], moment: datetime, prefer: Video | None = None) -> Nearby:
    """What was recorded at a moment, and the nearest footage that is wholly to either side."""
    clock = moment.timestamp()
    runs = [(video, run) for video in videos for run in runs_of(video)]
    holding = [
        Place(video, run.second_at(clock), clock, 0)
        for video, run in runs
        if run.clock_start <= clock < run.clock_end
    ]
    before = (_end_of(video, run, clock) for video, run in runs if run.clock_end <= clock)
    after = (_start_of(video, run, clock) for video, run in runs if run.clock_start > clock)
    return Nearby(
        min(before, key=lambda place: place.gap, default=None),
        min(after, key=lambda place: place.gap, default=None),
        min(holding, key=lambda place: (place.video != prefer, place.seconds), default=None),
    )


def _start_of(video: Video, run: ClockRun, since: float) -> Place:
    return Place(video, run.start, run.clock_start, run.clock_start - since)


def _end_of(video: Video, run: ClockRun, until: float) -> Place:
    return Place(video, run.end, run.clock_end, until - run.clock_end)
