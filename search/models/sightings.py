"""The hits of searches."""

import math
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db import models
from django.utils import timezone

from indexing.boxes import boxes_along
from indexing.models import (
    Measured,
    Still,
    Video,
    Visit,
    box_measurement,
    measurement,
    time_measurement,
)
from search.models.searches import SearchJob

WEAK_SCORE = 0.3  # the pages fold away possible hits that score less, until they are judged


def _convert_path(row: "Appearance", path: list[list[float]]) -> list[list[float]]:
    to = row.conversion
    times = to.times_near(row.frame, row.stored_time, [when for when, *_ in path])
    return [[when, *to.box(step[1:])] for when, step in zip(times, path, strict=True)]


def _convert_views(row: "Appearance", views: list[list[float]]) -> list[list[float]]:
    return [[frame, *row.conversion.box(box)] for frame, *box in views]


class Appearance(Measured):
    """Where and when something is in view, shown by its best frame."""

    class Strength(models.TextChoices):
        LIKELY = "likely"
        POSSIBLE = "possible"

    video = models.ForeignKey(Video, models.CASCADE, related_name="%(class)ss")
    still = models.ForeignKey(Still, models.CASCADE, null=True, related_name="+")
    frame = models.PositiveIntegerField()
    stored_time = models.FloatField()
    stored_start = models.FloatField()
    stored_end = models.FloatField()
    stored_box = models.JSONField(help_text="x, y, width and height.")
    stored_path = models.JSONField(default=list, help_text="Rows of a time and a box.")
    stored_views = models.JSONField(default=list, help_text="A visit's: rows of a frame and a box.")
    score = models.FloatField()
    strength = models.CharField(max_length=16, choices=Strength)
    # Little-endian float32: the centre's x and y, the side and the weight of each voting patch.
    support = models.BinaryField()

    time = time_measurement("stored_time")
    start = time_measurement("stored_start")
    end = time_measurement("stored_end")
    box = box_measurement("stored_box")
    path = measurement("stored_path", _convert_path)
    views = measurement("stored_views", _convert_views)

    is_drawn: Any = False  # by hand, so only its frame was on the screen

    class Meta:
        abstract = True

    def appearance(self, without: str = "") -> dict[str, Any]:
        """The fields with which another row would show the same."""
        names = (field.attname for field in Appearance._meta.fields)
        return {name: getattr(self, name) for name in names if name != without}

    @property
    def path_rows(self) -> np.ndarray:
        """Its path or, if it has none, its one box."""
        return np.array(self.path or [[self.time, *self.box]], float)

    def box_at(self, time: float) -> list[float]:
        return boxes_along(self.path_rows, time).tolist()

    @property
    def scores_weakly(self) -> bool:
        return self.strength == self.Strength.POSSIBLE and self.score < WEAK_SCORE

    @property
    def voting_patches(self) -> np.ndarray:
        across, down = self.conversion.scales[:2]
        scales = np.array([across, down, math.sqrt(across * down), 1], np.float32)
        return np.frombuffer(self.support, "<f4").reshape(-1, 4) * scales

    @property
    def recorded(self) -> datetime | None:
        """When it really was, by the video's present correction."""
        return self.video.clock_time(self.time, self.still.recorded_in_file if self.still else None)

    @property
    def recorder_time(self) -> datetime | None:
        taken = self.still.recorded_in_file if self.still else None
        return self.video.recorder_time(self.time, taken)


class SightingQuerySet(models.QuerySet["Sighting"]):
    def drop(self) -> None:
        """Take them out of their searches' rankings, in the caller's transaction."""
        DroppedHit.objects.bulk_create(
            DroppedHit(search_id=hit.search_id, hit=hit.pk, rank=hit.rank, **hit.appearance())
            for hit in self
        )
        self.delete()


class Sighting(Appearance):
    """One hit of one search. It outlives its forest."""

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="sightings")
    rank = models.PositiveIntegerField()
    visit = models.ForeignKey(Visit, models.SET_NULL, null=True, related_name="+")
    wearer = models.ForeignKey(
        Visit, models.SET_NULL, null=True, related_name="+", help_text="On whom a pattern lies."
    )
    recalled = models.BooleanField(
        default=False, help_text="It is listed because it was judged in an earlier search."
    )

    objects = SightingQuerySet.as_manager()

    class Meta:
        ordering = ["rank"]
        # The list of searches counts hits from this alone, without reading their long rows.
        indexes = [models.Index(fields=["search", "strength"], name="hits_by_strength")]

    def __str__(self) -> str:
        return f"sighting {self.pk}"


class DroppedHit(Appearance):
    """A hit that a search listed before it was done. A page may still ask for its pictures."""

    KEPT = timedelta(hours=1)

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="dropped_hits")
    hit = models.PositiveBigIntegerField(help_text="The id that it had.")
    rank = models.PositiveIntegerField()
    dropped = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"dropped hit {self.hit}"

    @classmethod
    def forget_old(cls) -> None:
        cls.objects.filter(dropped__lt=timezone.now() - cls.KEPT).delete()

    def as_listed(self) -> Sighting:
        return Sighting(pk=self.hit, search_id=self.search_id, rank=self.rank, **self.appearance())
