"""The time that a file gives, and how a recorder's clock runs through a video."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from math import inf
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from django.db import models

# From a second of video on, the clock had run for so long and went at such a rate.
Knots = Sequence[Sequence[float]]

_EVEN: Knots = ((0, 0, 1),)
_ROUNDING = 1e-3  # a frame's time may have been stored with less precision than its knot's
_JITTER, _LONGEST_PAUSE = 2, 31 * 86400  # seconds


class TimeSource(models.TextChoices):
    METADATA = "metadata", "the file's metadata"
    EXIF = "exif", "EXIF"
    SIDECAR = "sidecar", "a sidecar file"
    NAME = "name", "the file's name"
    FOLDER = "folder", "the file's folder and name"
    PICTURE = "picture", "the clock in the picture"
    USER = "user", "a person"


class StatedTime(NamedTuple):
    time: datetime  # naive if it names no zone
    source: str


class DatedFile(models.Model):
    """The time that a file gives for itself."""

    recorded_in_file = models.DateTimeField(null=True, editable=False)
    source_in_file = models.CharField(max_length=16, choices=TimeSource, blank=True)
    local_in_file = models.CharField(
        max_length=32, blank=True, help_text="The clock reading, if the file named no zone."
    )
    overruled = models.JSONField(
        null=True, editable=False, help_text="The time and source that the picture's replaced."
    )
    sidecar = models.JSONField(null=True, editable=False, help_text="Its name and time.")

    TIME_FIELDS: tuple[str, ...] = ("recorded_in_file", "source_in_file", "local_in_file")
    STATED_FIELDS = (*TIME_FIELDS, "overruled")

    class Meta:
        abstract = True

    @property
    def stated_time(self) -> StatedTime | None:
        """What it says apart from the clock in its picture."""
        if self.source_in_file == TimeSource.PICTURE:
            time, source = self.overruled or (None, "")
            return StatedTime(datetime.fromisoformat(time), source) if time else None
        if self.local_in_file:
            return StatedTime(datetime.fromisoformat(self.local_in_file), self.source_in_file)
        time = self.recorded_in_file
        return StatedTime(time, self.source_in_file) if time else None

    def state_time(self, stated: StatedTime | None) -> None:
        """Follow this with `place_in`."""
        time, source = stated or (None, "")
        replaced = self.stated_time if source == TimeSource.PICTURE else None
        self.overruled = [replaced.time.isoformat(), replaced.source] if replaced else None
        self.source_in_file = source
        self.recorded_in_file = time.astimezone(UTC) if time and time.tzinfo else None
        self.local_in_file = time.isoformat() if time and not time.tzinfo else ""

    def place_in(self, zone: tzinfo) -> None:
        if self.local_in_file:
            local = datetime.fromisoformat(self.local_in_file)
            self.recorded_in_file = local.replace(tzinfo=zone).astimezone(UTC)


def elapsed_at(knots: Knots, seconds: float) -> float:
    """How long the clock had run by that second of video."""
    if not knots:
        return seconds
    start, elapsed, rate = knots[max(bisect(knots, seconds + _ROUNDING, key=itemgetter(0)) - 1, 0)]
    return elapsed + rate * (seconds - start)


def elapsed_at_each(knots: Knots, seconds: np.ndarray) -> np.ndarray:
    """As `elapsed_at`, for very many."""
    start, elapsed, rate = np.array(knots or _EVEN).T
    at = (start.searchsorted(seconds + _ROUNDING, "right") - 1).clip(0)
    return elapsed[at] + rate[at] * (seconds - start[at])


def even_stretches(knots: Knots, end: float = inf) -> Iterator[tuple[float, float, float, float]]:
    """The start and end of each, how long the clock had run at its start, and its rate."""
    knots = knots or _EVEN
    ends = [*(knot[0] for knot in knots[1:]), end]
    for (start, elapsed, rate), stop in zip(knots, ends, strict=True):
        yield start, stop, elapsed, rate


def was_reset(knots: Knots) -> bool:
    """Whether the clock was set at some point, and did not merely pause or drift."""
    return any(
        not -_JITTER <= following[1] - (elapsed + rate * (end - start)) <= _LONGEST_PAUSE
        for (start, end, elapsed, rate), following in zip(
            even_stretches(knots), knots[1:], strict=False
        )
    )
