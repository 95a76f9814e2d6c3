"""Searches, and the sightings that they found."""

import uuid
from datetime import datetime
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import models

from indexing.jobs import Job
from indexing.models import DEFAULT_PROFILE, Still, Video
from search.ranges import DateFilter

DEFAULT_LIMIT = 100
HIGHEST_LIMIT = 1000


class SearchJob(Job):
    """A query with its filters and, once done, its results. Searching again makes a new one."""

    queue = "search"
    task = "search.running.run_job"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="searches"
    )
    earlier = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+", help_text="Whose query this repeats."
    )

    # The query is drawn either on an uploaded picture or on a frame of a video.
    image_sha256 = models.CharField(max_length=64, blank=True)
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="+")
    frame = models.PositiveIntegerField(null=True)
    box = models.JSONField(help_text="x, y, width and height.")
    any_orientation = models.BooleanField(default=False)

    profile = models.CharField(max_length=50, default=DEFAULT_PROFILE)
    limit = models.PositiveIntegerField(default=DEFAULT_LIMIT)
    from_time = models.DateTimeField(null=True)
    to_time = models.DateTimeField(null=True)
    excluded = models.JSONField(default=list, help_text="Pairs of ISO 8601 times.")

    coverage = models.JSONField(null=True, help_text="As it stood when the search ran.")
    elapsed = models.FloatField(null=True)

    class Meta:
        ordering = ["-created"]
        verbose_name = "search"
        verbose_name_plural = "searches"

    def __str__(self) -> str:
        return f"search {self.pk}"

    @property
    def dates(self) -> DateFilter:
        excluded = [
            (datetime.fromisoformat(a), datetime.fromisoformat(b)) for a, b in self.excluded
        ]
        return DateFilter(self.from_time, self.to_time, tuple(excluded))

    @property
    def image_path(self) -> Path:
        return settings.DATA_DIR / "queries" / self.image_sha256

    @property
    def has_picture(self) -> bool:
        """False once the video that the box was drawn on has been deleted."""
        return bool(self.image_sha256 or self.video_id)


class Sighting(models.Model):
    """One appearance of the pattern, shown by its best frame. It outlives its forest."""

    class Strength(models.TextChoices):
        LIKELY = "likely"
        POSSIBLE = "possible"

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="sightings")
    rank = models.PositiveIntegerField()
    video = models.ForeignKey(Video, models.CASCADE, related_name="sightings")
    still = models.ForeignKey(Still, models.CASCADE, null=True, related_name="+")
    frame = models.PositiveIntegerField()
    time = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    box = models.JSONField(help_text="x, y, width and height.")
    score = models.FloatField()
    strength = models.CharField(max_length=16, choices=Strength)
    # Little-endian float32: the centre's x and y, the side and the weight of each voting patch.
    support = models.BinaryField()

    class Meta:
        ordering = ["rank"]

    def __str__(self) -> str:
        return f"sighting {self.pk}"

    @property
    def voting_patches(self) -> np.ndarray:
        return np.frombuffer(self.support, "<f4").reshape(-1, 4)

    @property
    def recorded(self) -> datetime | None:
        return self.video.clock_time(self.time, self.still.recorded_in_file if self.still else None)
