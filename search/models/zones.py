"""An area or a line that is kept on a camera."""

import uuid
from functools import cached_property
from typing import Any

import numpy as np
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.utils import timezone

from indexing.cases import audit
from indexing.models import Video

ZONE_NAME_LENGTH = 100


class Zone(models.Model):
    """Its camera is that of the footage it was drawn on, so it follows a change of that name."""

    class Shape(models.TextChoices):
        AREA = "area"
        LINE = "line"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=ZONE_NAME_LENGTH)
    video = models.ForeignKey(Video, models.CASCADE, related_name="zones")
    frame = models.PositiveIntegerField()
    shares = models.JSONField(
        help_text="Each corner's x and y as shares of the picture, which no correction changes."
    )
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name", "created"]

    def __str__(self) -> str:
        return f"zone {self.pk}"

    def log(self, user: User | AnonymousUser | None, action: str, **details: Any) -> None:
        audit.record(user, action, self.video.case, str(self), **details)

    @property
    def shape(self) -> str:
        return self.Shape.LINE if len(self.shares) == 2 else self.Shape.AREA

    @cached_property
    def size(self) -> tuple[int, int]:
        return picture_size(self.video, self.frame) or (1, 1)

    @property
    def points(self) -> np.ndarray:
        """In the display pixels of its frame."""
        return np.multiply(self.shares, self.size).round(2)


def picture_size(video: Video, frame: int) -> tuple[int, int] | None:
    """None for a frame that has not been read."""
    picture = video.stills.filter(frame=frame).first() if video.is_stills else video
    return (picture.width, picture.height) if picture and picture.width and picture.height else None
