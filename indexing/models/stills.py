"""The pictures of a folder of stills."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from django.db import models

from indexing.batches import ROWS_AT_ONCE
from indexing.models.dating import DatedFile, TimeSource
from indexing.models.footage import Video
from indexing.storage import original_path


class StillQuerySet(models.QuerySet["Still"]):
    def in_batches(self) -> Iterator[list["Still"]]:
        """No query stays open between them, so the caller may write."""
        rows, last = self.order_by("pk"), 0
        while batch := list(rows.filter(pk__gt=last)[:ROWS_AT_ONCE]):
            yield batch
            last = batch[-1].pk

    def save_fields(self, stills: Sequence["Still"], fields: Sequence[str]) -> None:
        """Far quicker than `bulk_update`. The rows must exist, or this makes them again."""
        self.bulk_create(stills, update_conflicts=True, unique_fields=["pk"], update_fields=fields)


class Still(DatedFile):
    """One picture of a folder. It keeps its frame number even if it cannot be read."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="stills")
    frame = models.PositiveIntegerField()
    name = models.CharField(max_length=1024)
    sha256 = models.CharField("SHA-256", max_length=64, db_index=True)
    size = models.BigIntegerField()
    width = models.PositiveIntegerField(null=True)
    height = models.PositiveIntegerField(null=True)
    error = models.TextField(blank=True)
    page = models.PositiveIntegerField(default=0, help_text="Which of its file's pictures it is.")
    unread = models.TextField(blank=True, help_text="What of its file is not searched, and why.")

    objects = StillQuerySet.as_manager()

    class Meta:
        ordering = ["video_id", "frame"]
        constraints = [models.UniqueConstraint(fields=["video", "frame"], name="one_still_a_frame")]

    def __str__(self) -> str:
        return self.name

    @property
    def original(self) -> Path:
        return original_path(self.sha256)

    @property
    def recorded(self) -> datetime | None:
        return self.video.recorder_time(0, self.recorded_in_file)

    @property
    def corrected(self) -> datetime | None:
        return self.video.clock_time(0, self.recorded_in_file)

    @property
    def time_source(self) -> str:
        is_given = self.video.time_source == TimeSource.USER and self.recorded is not None
        return TimeSource.USER if is_given else self.source_in_file
