"""The reading of the clock in a source's pictures, and what came of it."""

from typing import Any, NotRequired, TypedDict

from django.conf import settings
from django.db import models
from django.db.models import Exists

from indexing.jobs.models import Job, JobQuerySet
from indexing.models.forests import IndexJob
from indexing.models.revisions import Measured


class Reading(TypedDict):
    """What the clock showed in one frame."""

    frame: int
    seconds: float
    box: list[float]
    size: list[int]  # of the frame
    layout: str
    step: int  # seconds from one tick to the next
    times: dict[str, str]  # by each order that the date's fields could have
    answer: NotRequired[str]  # the order that a member chose


class ClockStretch(TypedDict):
    """Frames through which the clock ran evenly."""

    frames: list[int]  # the first and the last
    seconds: list[float]  # of those two
    starts: dict[str, str]
    elapsed: float


class ClockJob(Job, Measured):
    """Each source has one. It runs again to settle times afresh, but reads no frame twice."""

    class Verdict(models.TextChoices):
        DATED = "dated", "nothing else gave a time"
        AGREES = "agrees"
        DISAGREES = "disagrees"
        AMBIGUOUS = "ambiguous", "the date could be read in several ways"

    queue = "visits"
    task = "indexing.pipeline.clocks.run_job"

    video = models.OneToOneField("indexing.Video", models.CASCADE, related_name="clock")
    readings = models.JSONField(default=list, help_text="One for a video, or one for each still.")
    stretches = models.JSONField(default=list)
    keeps_times = models.BooleanField(default=False, help_text="The picture replaces no time.")
    # What follows from those.
    verdict = models.CharField(max_length=16, choices=Verdict, blank=True)
    finding = models.JSONField(default=dict, help_text="The reading that shows the verdict best.")
    proofs = models.JSONField(default=list, help_text="Readings whose date has only one order.")
    retimed = models.DateTimeField(null=True, help_text="When it last changed a time.")

    BULKY_FIELDS = ("readings", "stretches", "proofs")

    def __str__(self) -> str:
        return f"clock job of video {self.video_id}"

    @classmethod
    def due(cls) -> JobQuerySet[Any]:
        """Footage that was stored before clocks were read waits until nothing is being indexed."""
        if not settings.READ_CLOCKS:
            return cls.objects.none()
        is_idle = ~Exists(IndexJob.objects.unfinished())
        return cls.objects.claimable().filter(models.Q(keeps_times=False) | is_idle)

    def start_again(self) -> None:
        type(self).objects.filter(pk=self.pk).expire(error="", attempts=0, finished=None)
        self.enqueue()
