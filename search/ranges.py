"""Date ranges. Every range includes its start and leaves out its end."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from indexing.times import parse_time

Span = tuple[float, float]  # seconds


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of spans that do not overlap each other, once the holes are cut out."""
    holes = sorted(hole for hole in holes if hole[0] < hole[1])
    left = []
    for start, end in spans:
        for hole_start, hole_end in holes:
            if hole_start >= end:
                break
            if hole_start > start:
                left.append((start, hole_start))
            start = max(start, hole_end)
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


def parse_range(text: str) -> tuple[datetime, datetime]:
    """Read TIME/TIME. Raises ValueError with a message for the user."""
    parts = text.split("/")
    if len(parts) != 2:
        raise ValueError(
            f"“{text}” is not a range. Write two times with a slash between them, like "
            "2024-03-01T14:00/2024-03-01T15:30."
        )
    start, end = parse_time(parts[0]), parse_time(parts[1], end=True)
    if start >= end:
        raise ValueError(f"The range “{text}” must end after it starts.")
    return start, end


@dataclass(frozen=True)
class DateFilter:
    """The times that a search wants."""

    start: datetime | None = None
    end: datetime | None = None
    excluded: Sequence[tuple[datetime, datetime]] = ()

    def __post_init__(self) -> None:
        if self.start and self.end and self.start >= self.end:
            raise ValueError("The “to” time must be after the “from” time.")

    def wanted(self, recorded: datetime | None, duration: float = math.inf) -> list[Span]:
        """The wanted seconds of footage that began at `recorded`: all of them if it is undated."""
        if recorded is None:
            return [(0.0, duration)]
        origin = recorded.astimezone(UTC)  # within one zone, Python subtracts wall-clock times

        def seconds(moment: datetime) -> float:
            return (moment - origin).total_seconds()

        start = max(seconds(self.start), 0.0) if self.start else 0.0
        end = min(seconds(self.end), duration) if self.end else duration
        return subtract([(start, end)], [(seconds(a), seconds(b)) for a, b in self.excluded])

    def admits(self, moment: datetime | None) -> bool:
        spans = self.wanted(moment)
        return bool(spans) and spans[0][0] == 0
