"""Each camera's footage by day in its case's zone: what was recorded, and the activity in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from indexing.models import Case, Video
from search.cameras.activity import Activity, activity_of
from search.cameras.files import ALL_TIMES, camera_order, files_of, runs_of
from search.coverage.extents import clock_runs, still_times
from search.coverage.record import TOUCHING
from search.filters.ranges import DateFilter, Span, intersect, length, union
from search.wording import duration

PERIOD = 600  # seconds, by which activity and stills are counted


class DatedStill(NamedTuple):
    clock: float
    video: int
    frame: int


class Unplaced(NamedTuple):
    """A source of which all or part is on no day."""

    video: Video
    reason: str


@dataclass
class CameraDay:
    """Its own lists are in seconds since 1970, and what it works out in seconds from `start`."""

    camera: str
    day: date
    start: datetime
    end: datetime
    footage: list[Span] = field(default_factory=list)
    stills: list[DatedStill] = field(default_factory=list)
    videos: set[Video] = field(default_factory=set)
    unread: list[Span] = field(default_factory=list)  # for people and vehicles
    presences: list[np.ndarray] = field(default_factory=list)  # rows of a Presence

    @cached_property
    def bounds(self) -> Span:
        return self.start.timestamp(), self.end.timestamp()

    @property
    def seconds(self) -> float:
        """Time that two files hold counts once."""
        return round(length(intersect([self.bounds], self.footage)), 3)

    @property
    def recorded(self) -> list[Span]:
        """Recorders name their files to the second, so a shorter gap is none."""
        reaching = union((start, end + TOUCHING) for start, end in self.footage)
        return self._within([(start, end - TOUCHING) for start, end in reaching])

    @property
    def unknown(self) -> list[Span]:
        return self._within(self.unread)

    @cached_property
    def _visits(self) -> np.ndarray:
        rows = np.concatenate([np.empty((0, 3)), *self.presences])
        rows = rows[(rows[:, 0] < self.bounds[1]) & (rows[:, 1] >= self.bounds[0])]
        return rows - (self.bounds[0], self.bounds[0], 0)

    @property
    def people(self) -> int:
        return int(self._visits[:, 2].sum())

    @property
    def vehicles(self) -> int:
        return len(self._visits) - self.people

    @property
    def activity(self) -> list[dict[str, Any]]:
        """The periods that have any, each with the moment at which that begins."""
        visits, edges = self._visits, np.arange(0, np.ptp(self.bounds), PERIOD)
        counts, first = _in_periods(visits, edges)
        people, _ = _in_periods(visits[visits[:, 2] == 1], edges)
        rows = np.column_stack([edges, first, people, counts - people])[counts > 0].tolist()
        return [
            dict(zip(("start", "first", "people", "vehicles"), row, strict=True)) for row in rows
        ]

    @property
    def still_periods(self) -> list[dict[str, Any]]:
        """The first still of each period that has any, with how many it has."""
        periods: dict[float, dict[str, Any]] = {}
        for clock, video, frame in sorted(self.stills):
            at = round(clock - self.bounds[0], 3)
            first = {"first": at, "video": video, "frame": frame, "count": 0}
            periods.setdefault(at // PERIOD, first)["count"] += 1
        return list(periods.values())

    def _within(self, spans: Sequence[Span]) -> list[Span]:
        own, origin = intersect([self.bounds], spans), self.bounds[0]
        return [(round(start - origin, 3), round(end - origin, 3)) for start, end in own]


def _in_periods(visits: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many visits last into the period from each edge, and the first moment that has one."""
    starts, ends = np.append(np.sort(visits[:, 0]), np.inf), np.sort(visits[:, 1])
    over = ends.searchsorted(edges)
    # As many have begun by an edge as are over, unless one is under way.
    return starts.searchsorted(edges + PERIOD) - over, np.maximum(starts[over], edges).round(3)


@lru_cache(maxsize=1024)
def _midnights(day: date, zone: tzinfo) -> tuple[datetime, datetime]:
    """Where the clocks skip midnight, the day starts as they do so."""
    moments = (datetime.combine(each, time(), zone) for each in (day, day + timedelta(1)))
    start, end = (datetime.fromtimestamp(each.timestamp(), zone) for each in moments)
    return start, end


class Calendar:
    """Sorts sources into their cameras' days."""

    def __init__(self, case: Case, videos: Sequence[Video]) -> None:
        self.zone = case.zone
        self.unplaced: list[Unplaced] = []
        self._days: dict[tuple[str, date], CameraDay] = {}
        times = still_times(video for video in videos if video.is_stills)
        for video in videos:
            if video.is_stills:
                self._add_stills(video, times[video.pk])
            else:
                self._add_video(video)

    @property
    def camera_days(self) -> list[CameraDay]:
        return sorted(self._days.values(), key=lambda each: (each.day, camera_order(each.camera)))

    @property
    def days(self) -> list[dict[str, Any]]:
        by_day = defaultdict(list)
        for each in self.camera_days:
            by_day[each.day].append(each.seconds)
        return [
            {"day": day, "cameras": len(own), "seconds": sum(own)} for day, own in by_day.items()
        ]

    def day_of(self, camera: str, day: date) -> CameraDay:
        if (camera, day) not in self._days:
            self._days[camera, day] = CameraDay(camera, day, *_midnights(day, self.zone))
        return self._days[camera, day]

    def _days_across(self, camera: str, start: float, end: float) -> Iterator[CameraDay]:
        day = self.day_of(camera, datetime.fromtimestamp(start, self.zone).date())
        yield day
        while day.bounds[1] < end:
            yield (day := self.day_of(camera, day.end.date()))

    def _add_video(self, video: Video) -> None:
        if video.recorded is None:
            self.unplaced.append(Unplaced(video, "It has no recording time."))
        elif video.duration is None:
            self.unplaced.append(Unplaced(video, "It has not been read."))
        elif lost := video.unread_seconds + length(map(tuple, video.missing)):
            reason = f"About {duration(lost)} of it could not be read, and may look like a gap."
            self.unplaced.append(Unplaced(video, reason))
        for run in runs_of(video):
            for day in self._days_across(video.camera, run.clock_start, run.clock_end):
                day.footage.append(run[2:])
                day.videos.add(video)

    def _add_stills(self, video: Video, times: Sequence[datetime | None]) -> None:
        moments = [video.clock_time(0, each) for each in times]
        for frame, moment in enumerate(moments):
            if moment:
                day = self.day_of(video.camera, moment.astimezone(self.zone).date())
                day.stills.append(DatedStill(moment.timestamp(), video.pk, frame))
        if undated := moments.count(None):
            reason = f"{undated:,} of its {len(moments):,} stills have no time."
            self.unplaced.append(Unplaced(video, reason))


def cameras_of(case: Case) -> list[str]:
    names = case.videos.order_by().values_list("camera", flat=True).distinct()
    return sorted(names, key=camera_order)


def camera_days(case: Case, day: date | None, camera: str | None) -> list[CameraDay]:
    """One day of every camera, even those that recorded nothing, or every day of one camera."""
    near = DateFilter(*_midnights(day, case.zone)) if day else ALL_TIMES
    calendar = Calendar(case, files_of(case, camera, near))
    if day and camera is None:
        for name in cameras_of(case):
            calendar.day_of(name, day)
    days = [each for each in calendar.camera_days if day in (None, each.day)]
    activity = activity_of(list({video for each in days for video in each.videos}))
    for each in days:
        for video in each.videos:
            _add_activity(each, video, activity[video.pk])
    return days


def _add_activity(day: CameraDay, video: Video, activity: Activity) -> None:
    if not (start := video.clock_time(0)):
        return
    origin, rows = start.timestamp(), np.array(activity.presences, float).reshape(-1, 3)
    day.unread += [run[2:] for run in clock_runs(video, activity.unknown, origin)]
    for run in clock_runs(video, [(0, video.duration or 0)], origin) if len(rows) else ():
        own = rows[(rows[:, 0] < run.end) & (rows[:, 1] >= run.start)]
        own[:, :2] = np.interp(own[:, :2], run[:2], run[2:])
        day.presences.append(own)
