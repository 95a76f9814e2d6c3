"""A case, to which footage and searches belong."""

import secrets
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.utils import timezone

CASE_NAME_LENGTH = 200


def random_id() -> int:
    """Small enough for JavaScript's numbers. Ids that counted would show how many cases exist."""
    return 1 + secrets.randbelow(10**12)


class Case(models.Model):
    """Footage and searches that only its members can see."""

    id = models.BigIntegerField(primary_key=True, default=random_id, editable=False)
    # Not unique: refusing a name would tell an outsider that it is taken.
    name = models.CharField(max_length=CASE_NAME_LENGTH)
    time_zone = models.CharField(max_length=64, default="UTC")
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")
    camera_corrections = models.JSONField(default=dict, help_text="Seconds, by camera.")
    opened_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    opened = models.DateTimeField(default=timezone.now)
    from_shell = models.BooleanField(default=False, help_text="New superusers become members.")
    is_default = models.BooleanField(
        default=False, help_text="Takes the footage for which its opener names no case."
    )
    on_hold = models.BooleanField(default=False, help_text="Nothing in it can be deleted.")
    closed = models.DateTimeField(
        null=True, editable=False, help_text="After this, only its members and audit log remain."
    )

    class Meta:
        ordering = ["-opened"]

    def __str__(self) -> str:
        return self.name

    @property
    def standing_corrections(self) -> dict[str, float]:
        """Those of `camera_corrections` that are in force. A 0 there only records the name."""
        return {camera: seconds for camera, seconds in self.camera_corrections.items() if seconds}

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)
