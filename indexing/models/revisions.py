"""Corrections to a video's frame rate or shape, and reading what was measured before them.

A measurement is stored once, with the number of the revision that it was made in, and is never
rewritten. Reading it applies the corrections since. Frames keep their numbers through all of them.
"""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db import models


class Revision(models.Model):
    """How a video's display pixels and seconds changed when it got this revision's number."""

    video = models.ForeignKey("indexing.Video", models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    across = models.FloatField(default=1)
    down = models.FloatField(default=1)
    is_reshaped = models.BooleanField()
    is_retimed = models.BooleanField()
    packed_times = models.BinaryField()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["video", "number"], name="one_revision_a_number")
        ]

    def __str__(self) -> str:
        return f"revision {self.number} of video {self.video_id}"

    def set_times(self, old: np.ndarray, new: np.ndarray) -> None:
        """When each frame starts, and then when the last one ends."""
        file = io.BytesIO()
        np.savez_compressed(file, times=np.round([old, new], 6))
        self.packed_times = file.getvalue()

    @cached_property
    def times(self) -> np.ndarray:
        """The old times and the new, as two rows."""
        return np.load(io.BytesIO(self.packed_times))["times"]


@dataclass(frozen=True)
class Conversion:
    """From the display pixels and seconds of an earlier revision to the present ones."""

    revisions: Sequence[Revision] = ()

    @property
    def is_retimed(self) -> bool:
        return any(each.is_retimed for each in self.revisions)

    @property
    def is_reshaped(self) -> bool:
        return any(each.is_reshaped for each in self.revisions)

    @cached_property
    def scales(self) -> tuple[float, ...]:
        """For x, y, width and height."""
        across = math.prod(each.across for each in self.revisions)
        return (across, math.prod(each.down for each in self.revisions)) * 2

    @cached_property
    def slower(self) -> float:
        """How much longer a usual frame lasts. Room that was made for a hole does not count."""
        return math.prod(
            round(float(np.median(np.diff(new) / np.diff(old))), 4) for old, new in self._times
        )

    def box(self, box: Sequence[float]) -> Any:
        if not self.revisions:
            return box
        return [round(side * scale, 2) for side, scale in zip(box, self.scales, strict=True)]

    def frame_times(self, frames: np.ndarray, stored: np.ndarray) -> np.ndarray:
        return self._times[-1][1].take(frames, mode="clip") if self._times else stored

    def earlier_times(self, frames: np.ndarray, present: np.ndarray) -> np.ndarray:
        """The other way: what to store in a row of the earlier revision."""
        return self._times[0][0].take(frames, mode="clip") if self._times else present

    def times_near(self, frame: int, time: float, seconds: list[float]) -> list[float]:
        """Convert times that were stored together with a `frame` and its `time`."""
        for old, new in self._times:
            own, *others = np.interp([time, *seconds], old, new)
            time = new.take(frame, mode="clip")
            # `own` is that time, unless the old frame table was lost and had to be guessed.
            seconds = (np.array(others) + time - own).clip(0).round(6).tolist()
        return seconds

    @cached_property
    def _times(self) -> list[np.ndarray]:
        return [each.times for each in self.revisions if each.packed_times]


class Measured(models.Model):
    """A row with boxes or times in its `video`. It reads them through `measurement` properties."""

    revision = models.PositiveIntegerField(default=0, help_text="The video's, when measured.")

    class Meta:
        abstract = True

    @property
    def conversion(self) -> Conversion:
        video = self.video  # type: ignore[attr-defined]
        return video.conversion_since(self.revision) if video else Conversion()


def measurement(column: str, convert: Callable[[Any, Any], Any]) -> Any:
    """A property that gives a column in present terms. Set it only on a row of that revision."""

    def read(row: Measured) -> Any:
        stored = getattr(row, column)
        return stored if stored is None or not row.conversion.revisions else convert(row, stored)

    return property(read, lambda row, value: setattr(row, column, value))


def box_measurement(column: str) -> Any:
    return measurement(column, lambda row, box: row.conversion.box(box))


def time_measurement(column: str) -> Any:
    """For a row that has a `frame`, and its `stored_time`."""
    return measurement(
        column, lambda row, time: row.conversion.times_near(row.frame, row.stored_time, [time])[0]
    )
