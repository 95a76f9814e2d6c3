"""A video's forests, the jobs that build them, and their files."""

from pathlib import Path
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from indexing.jobs.models import Job

DEFAULT_PROFILE = "default"
EVERY_FRAME = 0.0  # as a sampling rate


class ForestQuerySet(models.QuerySet["Forest"]):
    def serving(self) -> Self:
        """Those that are finished, and hold something to search."""
        in_part = Q(status=Forest.Status.FAILED, size__gt=0)
        return self.filter(Q(status=Forest.Status.READY) | in_part)


class Forest(models.Model):
    """A video's index under one profile. A ready one serves until its replacement is whole."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        INDEXING = "indexing"
        READY = "ready"
        FAILED = "failed"
        CANCELLED = "cancelled"

    video = models.ForeignKey("indexing.Video", models.CASCADE, related_name="forests")
    profile = models.CharField(max_length=50)
    samples_per_second = models.FloatField(help_text="0 means every frame.")
    settings = models.JSONField(default=dict, help_text="Those that differ from the profile's.")
    format_version = models.PositiveIntegerField()
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    lost = models.JSONField(default=list, help_text="[start, end] seconds that did not decode.")
    patch_count = models.BigIntegerField(default=0)
    size = models.BigIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    objects = ForestQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["video", "profile"], condition=condition, name=name)
            for name, condition in [
                ("one_ready_forest", Q(status="ready")),
                ("one_unready_forest", ~Q(status="ready")),
            ]
        ]

    def __str__(self) -> str:
        return f"{self.profile} forest {self.pk}"

    @property
    def folder(self) -> Path:
        return self.video.index_folder / f"forest-{self.pk}"

    @property
    def serves(self) -> bool:
        """As `ForestQuerySet.serving` has it."""
        in_part = self.status == self.Status.FAILED and self.size > 0
        return self.status == self.Status.READY or in_part

    @property
    def progress(self) -> float:
        """From 0 to 1. Unfinished forests must come from `VideoQuerySet.with_forests`."""
        if self.finished and self.status != self.Status.CANCELLED:
            return 1.0
        return (getattr(self, "frames_done", None) or 0) / (self.video.frame_count or 1)


class IndexJob(Job):
    """A short piece of the work on a forest: the survey, then one job per slice of frames."""

    class Step(models.TextChoices):
        SURVEY = "survey"
        TRAIN = "train"

    queue = "indexing"
    task = "indexing.pipeline.tasks.run_job"

    forest = models.ForeignKey(Forest, models.CASCADE, related_name="jobs")
    step = models.CharField(max_length=16, choices=Step)
    first_frame = models.PositiveIntegerField(default=0)
    end_frame = models.PositiveIntegerField(default=0)  # one past the last

    def __str__(self) -> str:
        return f"{self.step} job {self.pk} of forest {self.forest_id}"


class Segment(models.Model):
    """One immutable file of a forest, and the stretch of footage that it answers for."""

    forest = models.ForeignKey(Forest, models.CASCADE, related_name="segments")
    first_frame = models.PositiveIntegerField()
    end_frame = models.PositiveIntegerField()  # one past the last
    start = models.FloatField()
    end = models.FloatField()
    # Of the samples stored whole, in little-endian float64: coverage need not open the file.
    sample_times = models.BinaryField()
    file_name = models.CharField(max_length=100)
    sha256 = models.CharField("SHA-256", max_length=64)
    size = models.BigIntegerField()
    patch_count = models.BigIntegerField()

    class Meta:
        ordering = ["forest_id", "first_frame"]
        constraints = [
            models.UniqueConstraint(fields=["forest", "first_frame"], name="one_segment_a_start")
        ]

    def __str__(self) -> str:
        return self.file_name
