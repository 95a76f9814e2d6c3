"""Which footage a search wants, read from what people type. For `find` and the API alike."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import QuerySet

from indexing.cases.cameras import spellings
from indexing.models import Case, Video
from indexing.spelling import name_key
from indexing.times.parsing import parse_time
from search.filters.ranges import DateFilter, Span

_NO_ZONE = timezone(timedelta(), "no zone")  # marks a time that was typed without an offset
_ALL_TIMES = DateFilter()


class FilterError(ValueError):
    """The message is for the user, and is about one field."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Scope:
    """The cases to account for, and the part of them to search. No cameras means any camera."""

    cases: Sequence[Case]
    cameras: Collection[str] = ()
    video_ids: Collection[int] = ()
    tracked: Mapping[int, Span] | None = None  # by video: a track's own seconds, to leave out

    @property
    def videos(self) -> QuerySet[Video]:
        """All in the cases, chosen or not."""
        return Video.objects.filter(case__in=self.cases)

    @property
    def zone(self) -> ZoneInfo | None:
        """The zone that the cases have in common, if they have one."""
        names = {case.time_zone for case in self.cases} or {settings.TIME_ZONE}
        return ZoneInfo(*names) if len(names) == 1 else None

    def chooses(self, video: Video) -> bool:
        return (not self.cameras or name_key(video.camera) in map(name_key, self.cameras)) and (
            not self.video_ids or video.pk in self.video_ids
        )

    def missing(self, column: str, values: Collection[Any]) -> list[Any]:
        """The choices that no video matches."""
        if column == "camera" and values:
            keys = set(map(name_key, spellings(self.videos, values)))
            return sorted({name for name in values if name_key(name) not in keys})
        known = self.videos.filter(**{f"{column}__in": values}).values_list(column, flat=True)
        return sorted(set(values) - set(known.order_by().distinct()))

    def require(self, field: str, column: str, values: Collection[Any]) -> None:
        """Refuse a choice that no video matches, since a slip would leave footage unsearched."""
        if unknown := self.missing(column, values):
            what = f"source number {unknown[0]}" if column == "pk" else f"“{unknown[0]}”"
            raise FilterError(field, f"There is no {what} in the cases to be searched.")


def read_dates(
    typed: Mapping[str, Any], zone: ZoneInfo | None, earlier: DateFilter = _ALL_TIMES
) -> DateFilter:
    """Read `from`, `to`, `exclude`, `day_from` and `day_to`.

    One that is absent stays as in `earlier`, and one that is blank is lifted.
    """
    readers: dict[str, tuple[str, Callable[[Any], Any]]] = {
        "from": ("start", lambda text: _parse_moment(text, zone)),
        "to": ("end", lambda text: _parse_moment(text, zone, end=True)),
        "exclude": ("excluded", lambda texts: tuple(parse_range(t, zone) for t in texts if t)),
        "day_from": ("day_from", parse_time_of_day),
        "day_to": ("day_to", parse_time_of_day),
    }
    changes: dict[str, Any] = {}
    for field, (name, read) in readers.items():
        if (text := typed.get(field)) is not None:
            try:
                changes[name] = read(text) if text else getattr(_ALL_TIMES, name)
            except ValueError as error:
                raise FilterError(field, str(error)) from error
    dates = replace(earlier, **changes)
    if dates.start and dates.end and dates.start >= dates.end:
        raise FilterError("to", "The “to” time must be after the “from” time.")
    if dates.day_from == dates.day_to == time():  # 00:00 to 24:00 is the whole day
        return replace(dates, day_from=None, day_to=None)
    if dates.day_from and dates.day_from == dates.day_to:
        raise FilterError("day_to", "The two times of day must differ. For all day, give neither.")
    return dates


def _parse_moment(text: str, zone: ZoneInfo | None, end: bool = False) -> datetime:
    moment = parse_time(text, zone or _NO_ZONE, end)
    if moment.tzinfo is _NO_ZONE:
        raise ValueError(
            f"These cases are in different time zones, so “{text}” could mean several times. "
            "Give a time with its offset from UTC, like 2024-03-01T14:30+01:00, or search "
            "fewer cases."
        )
    return moment


def parse_range(text: str, zone: ZoneInfo | None) -> tuple[datetime, datetime]:
    """Read TIME/TIME. Raises ValueError with a message for the user."""
    parts = text.split("/")
    if len(parts) != 2:
        raise ValueError(
            f"“{text}” is not a range. Write two times with a slash between them, like "
            "2024-03-01T14:00/2024-03-01T15:30."
        )
    start, end = _parse_moment(parts[0], zone), _parse_moment(parts[1], zone, end=True)
    if start >= end:
        raise ValueError(f"The range “{text}” must end after it starts.")
    return start, end


def parse_time_of_day(text: str) -> time:
    if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])", text.strip())):
        raise ValueError(f"“{text}” is not a time of day. Write it like 06:00 or 22:30.")
    return time(int(match[1]) % 24, int(match[2]))
