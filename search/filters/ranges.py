"""Date ranges and times of day. Every range includes its start and leaves out its end."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from operator import itemgetter

import numpy as np

from indexing.spans import joined_spans

Span = tuple[float, float]  # seconds

DAY = 86400


def union(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch made one and the empty left out."""
    return [(start, end) for start, end in joined_spans(spans) if start < end]


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of spans that do not overlap each other, once the holes are cut out."""
    holes = union(holes)
    left = []
    for start, end in spans:
        at = bisect(holes, start, key=itemgetter(1))  # a recorder may pause thousands of times
        while at < len(holes) and holes[at][0] < end:
            if holes[at][0] > start:
                left.append((start, holes[at][0]))
            start, at = holes[at][1], at + 1
        if start < end:
            left.append((start, end))
    return left


def intersect(spans: Sequence[Span], others: Iterable[Span]) -> list[Span]:
    return subtract(spans, subtract(spans, others))


def length(spans: Iterable[Span]) -> float:
    return math.fsum(end - start for start, end in spans)


def contains(spans: Sequence[Span], times: np.ndarray) -> np.ndarray:
    """Which times lie in the spans, which are in order and do not overlap."""
    return np.searchsorted(np.ravel(spans), times, side="right") % 2 == 1


def meets(spans: Sequence[Span], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Which stretches, their ends included, have any part in spans such as `contains` takes."""
    opens, closes = np.reshape(spans, (-1, 2)).T
    return opens.searchsorted(ends, "right") > closes.searchsorted(starts, "right")


def spans_where(flags: Sequence[bool] | np.ndarray) -> list[Span]:
    """The first place, and one past the last, of each run that is true."""
    edges = np.flatnonzero(np.diff(np.asarray(flags, bool), prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


@dataclass(frozen=True)
class DateFilter:
    """The times that a search wants."""

    start: datetime | None = None
    end: datetime | None = None
    excluded: Sequence[tuple[datetime, datetime]] = ()
    # By the wall clock where the footage is. They may wrap midnight, and None is midnight.
    day_from: time | None = None
    day_to: time | None = None

    def wanted(
        self, recorded: datetime | None, duration: float = math.inf, zone: tzinfo = UTC
    ) -> list[Span]:
        """The wanted seconds of footage that began at `recorded`: all of them if it is undated."""
        if recorded is None:
            return [(0.0, duration)]
        origin = recorded.astimezone(UTC)  # within one zone, Python subtracts wall-clock times

        def seconds(moment: datetime) -> float:
            return (moment - origin).total_seconds()

        start = max(seconds(self.start), 0.0) if self.start else 0.0
        end = min(seconds(self.end), duration) if self.end else duration
        holes = [(seconds(a), seconds(b)) for a, b in self.excluded]
        # Footage of unknown length goes on into the wanted hours, for all we know.
        if (self.day_from or self.day_to) and start < end < math.inf:
            holes += self._off_hours(origin, (start, end), zone)
        return subtract([(start, end)], holes)

    def admits(self, moment: datetime | None, zone: tzinfo = UTC) -> bool:
        spans = self.wanted(moment, 1, zone)
        return bool(spans) and spans[0][0] == 0

    def _off_hours(self, origin: datetime, within: Span, zone: tzinfo) -> Iterator[Span]:
        """When the wall clock was outside the wanted hours. A repeated hour is met twice."""
        opens, closes = (_since_midnight(each or time()) for each in (self.day_from, self.day_to))
        for start, end, offset in _steady_stretches(origin, within, zone):
            first = closes - offset - _since_midnight(origin.time())
            for day in range(math.floor((start - first) / DAY), math.ceil((end - first) / DAY)):
                closing = first + day * DAY
                yield max(closing, start), min(closing + (opens - closes) % DAY, end)


def _since_midnight(clock: time) -> float:
    return clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6


def _steady_stretches(
    origin: datetime, within: Span, zone: tzinfo
) -> Iterator[tuple[float, float, float]]:
    """Cut seconds since `origin` where the clocks change. Each piece has its offset from UTC."""
    whole, fraction = origin.replace(microsecond=0), origin.microsecond / 1e6

    def offset_at(second: int) -> float:
        local = (whole + timedelta(seconds=second)).astimezone(zone)
        return (local.utcoffset() or timedelta()).total_seconds()

    def next_change(after: int, until: int) -> int:
        seconds, offset = range(after, until), offset_at(after)
        if offset_at(until) == offset:
            return until
        return after + bisect(seconds, False, key=lambda second: offset_at(second) != offset)

    # Clocks change on a whole second, and never twice in a day.
    second, last = math.floor(within[0] + fraction), math.ceil(within[1] + fraction)
    while second < last:
        change = next_change(second, min(second + DAY, last))
        yield second - fraction, change - fraction, offset_at(second)
        second = change
