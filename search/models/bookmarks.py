"""Frames that members have marked for each other."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import models

from indexing.cases import audit
from indexing.models import Measured, Still, Video, time_measurement
from search.models.judgements import NOTE_LENGTH, Authored


class Bookmark(Measured, Authored):
    """It names a frame, so no correction of a clock or a frame rate moves it."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="bookmarks")
    still = models.ForeignKey(Still, models.CASCADE, null=True, related_name="+")
    frame = models.PositiveIntegerField()
    stored_time = models.FloatField()
    note = models.CharField(blank=True, max_length=NOTE_LENGTH)

    time = time_measurement("stored_time")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"bookmark {self.pk}"

    @property
    def recorded(self) -> datetime | None:
        """When it really was, in its case's zone."""
        taken = self.still.recorded_in_file if self.still else None
        moment = self.video.clock_time(self.time, taken)
        return moment and moment.astimezone(self.video.case.zone)

    def log(self, user: User, action: str, **details: Any) -> None:
        video, subject = self.video, f"{self} in {self.video.name}"
        place: dict[str, Any] = {"video": video.pk, "sha256": video.sha256, "frame": self.frame}
        audit.record(user, action, video.case, subject, **place, **details)
