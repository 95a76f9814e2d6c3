"""The viewing log: which footage each member has played."""

import numpy as np
from django.conf import settings
from django.db import models

from indexing.models import Measured, Video
from search.filters.ranges import Span


class Viewing(Measured):
    """All that one member has played of a video at one speed. It outlives the account."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="viewings", db_index=False)
    member = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    username = models.CharField(max_length=150)
    stored_speed = models.FloatField(help_text="Negative is backwards.")
    frames = models.JSONField(default=list, help_text="[first, one past the last] of each stretch.")
    stored_times = models.JSONField(default=list, help_text="The seconds of those frames.")
    opened = models.DateTimeField(help_text="When the member first opened the video.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["video", "member", "stored_speed", "revision"], name="one_viewing_a_speed"
            )
        ]

    def __str__(self) -> str:
        return f"viewing of video {self.video_id} by {self.username}"

    @property
    def spans(self) -> list[Span]:
        """In seconds, as the video is now timed."""
        times = self.stored_times
        if (to := self.conversion).is_retimed:
            times = to.frame_times(np.array(self.frames), np.array(times)).tolist()
        return [(start, end) for start, end in times]

    @property
    def speed(self) -> float:
        """Footage that was played at too high a frame rate was really seen faster."""
        return round(self.stored_speed * self.conversion.slower, 2)
