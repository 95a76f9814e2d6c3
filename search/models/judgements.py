"""What members have said of sightings. No search owns it."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from search.models.sightings import Appearance

NOTE_LENGTH = 2000
CLIENT_LENGTH = 64


class Verdict(models.TextChoices):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"


class Authored(models.Model):
    """Something that a member said. It keeps their name if their account is deleted."""

    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    author_name = models.CharField(max_length=150, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Judgement(Appearance, Authored):
    """One member's verdict and note on what was on their screen. A change is a further row."""

    query_key = models.UUIDField(db_index=True, help_text="As that of a search.")
    is_drawn = models.BooleanField(default=False, help_text="It is a box by hand on one frame.")
    verdict = models.CharField(max_length=16, choices=Verdict, blank=True)
    note = models.TextField(blank=True, max_length=NOTE_LENGTH)
    note_cases = models.JSONField(
        default=list, help_text="The ids of the cases whose common members may read the note."
    )
    # A client numbers its changes, so that one that arrives late or twice is not applied.
    client = models.CharField(max_length=CLIENT_LENGTH, blank=True)
    sequence = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"judgement {self.pk}"
