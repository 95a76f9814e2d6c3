"""A video's index of visits, the jobs that build it, and the visits."""

from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from django.db import models
from django.db.models import Count, Exists, F, FloatField, OuterRef, Q, Sum
from django.utils import timezone

from indexing.jobs.models import Job, JobQuerySet
from indexing.models.forests import Forest, IndexJob
from indexing.networks import store
from indexing.networks.kinds import Kind
from indexing.tracking.packing import PackedSteps

if TYPE_CHECKING:
    from indexing.tracking.vector_file import VisitVectors

FIRST_WITH_ATTRIBUTES = 3  # version of the tracker
_BRIDGED = 0.5  # seconds between two steps, within which the box is taken to move evenly


@cache
def current_versions() -> dict[str, int]:
    """An index that was made with a lower one of either is made again."""
    from indexing.networks import appearance
    from indexing.tracking import steps

    return {"tracker_version": steps.VERSION, "appearance_version": appearance.VERSION}


class VisitIndexQuerySet(models.QuerySet["VisitIndex"]):
    def current(self) -> Self:
        return self.filter(**{f"{name}__gte": least for name, least in current_versions().items()})

    def with_progress(self) -> Self:
        job = F("jobs__progress") * (F("jobs__end_frame") - F("jobs__first_frame"))
        unfinished = Q(finished=None) | Q(status=Forest.Status.CANCELLED)
        return self.annotate(
            frames_done=Sum(job, filter=unfinished, output_field=FloatField()),
            failed_jobs=Count("jobs", filter=Q(jobs__status=Job.Status.FAILED)),
        )

    def usable(self) -> Self:
        """Those that a search for a person or a vehicle reads."""
        version = current_versions()["appearance_version"]
        return self.filter(
            status=Forest.Status.READY, appearance_version=version, video__searchable=True
        )


class VisitIndex(models.Model):
    """Who and what was in a video. A ready one serves until its replacement is whole.

    Correcting the video's rate or shape deletes it, so its boxes and times need no converting.
    """

    Status = Forest.Status

    video = models.ForeignKey("indexing.Video", models.CASCADE, related_name="visit_indexes")
    tracker_version = models.PositiveIntegerField()
    appearance_version = models.PositiveIntegerField()
    is_backlog = models.BooleanField(default=False, help_text="It gives way to new footage.")
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    lost = models.JSONField(default=list, help_text="[start, end] seconds that were not watched.")
    unread_frames = models.JSONField(
        default=list, help_text="[first, one past the last] of failed slices and unread stills."
    )
    camera_moved = models.FloatField(null=True, help_text="The second at which it first turns.")
    visit_count = models.PositiveIntegerField(default=0)
    sha256 = models.CharField("SHA-256", max_length=64, blank=True, help_text="Of its vectors.")
    size = models.BigIntegerField(default=0, help_text="Of its vectors and its visits' steps.")
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    objects = VisitIndexQuerySet.as_manager()

    class Meta:
        verbose_name = "index of visits"
        verbose_name_plural = "indexes of visits"
        constraints = [
            models.UniqueConstraint(fields=["video"], condition=condition, name=name)
            for name, condition in [
                ("one_ready_visit_index", Q(status="ready")),
                ("one_unready_visit_index", ~Q(status="ready")),
            ]
        ]

    def __str__(self) -> str:
        return f"index of visits {self.pk}"

    @property
    def folder(self) -> Path:
        return self.video.index_folder / f"visits-{self.pk}"

    @property
    def vectors_path(self) -> Path:
        return self.folder / f"{self.sha256[:16]}.npz"

    @property
    def is_current(self) -> bool:
        return all(getattr(self, name) >= least for name, least in current_versions().items())

    @property
    def has_attributes(self) -> bool:
        """Whether its visits have colours, bags and directions."""
        return self.tracker_version >= FIRST_WITH_ATTRIBUTES

    @property
    def is_comparable(self) -> bool:
        """Whether its vectors can be compared with those that are made now."""
        return self.appearance_version == current_versions()["appearance_version"]

    @property
    def progress(self) -> float:
        """From 0 to 1. Unfinished ones must come from `with_progress`."""
        if self.finished and self.status != self.Status.CANCELLED:
            return 1.0
        done = (getattr(self, "frames_done", None) or 0) / (self.video.frame_count or 1)
        return min(done, 0.99)  # the slices have still to be joined

    def vectors(self) -> "VisitVectors":
        """Raises DamagedVisits."""
        from indexing.tracking.vector_file import open_vectors

        return open_vectors(self.vectors_path, self.video.notes_folder)


class VisitJob(Job):
    """A short piece of the work on an index: the plan, a job for each slice, and the join."""

    class Step(models.TextChoices):
        PLAN = "plan"
        WATCH = "watch"
        JOIN = "join"

    queue = "visits"
    task = "indexing.pipeline.visits.run_job"

    index = models.ForeignKey(VisitIndex, models.CASCADE, related_name="jobs")
    step = models.CharField(max_length=16, choices=Step)
    first_frame = models.PositiveIntegerField(default=0)
    end_frame = models.PositiveIntegerField(default=0)  # one past the last
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of what a slice's job saw.")
    unread = models.JSONField(default=list, help_text="The frames of stills that were not read.")

    def __str__(self) -> str:
        return f"{self.step} job {self.pk} of index of visits {self.index_id}"

    @classmethod
    def due(cls) -> JobQuerySet[Any]:
        """First the forests of new footage, then its visits, and then the backlog's, likewise."""
        if store.missing():
            return cls.objects.none()
        forest_jobs = IndexJob.objects.unfinished()
        older = Forest.objects.filter(
            video=OuterRef("forest__video"), format_version__lt=OuterRef("forest__format_version")
        )
        is_new = Q(index__is_backlog=False)
        is_idle = ~Exists(forest_jobs) & ~Exists(cls.objects.claimable().filter(is_new))
        ahead = forest_jobs.filter(~Exists(older) | Q(forest__video=OuterRef("index__video")))
        return cls.objects.claimable().filter((is_new & ~Exists(ahead)) | is_idle)

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.end_frame)

    @property
    def result_path(self) -> Path:
        return self.index.folder / "slices" / f"{self.first_frame:09d}-{self.sha256[:16]}"


class VisitQuerySet(models.QuerySet["Visit"]):
    def ready(self) -> Self:
        """The rows of an index that is still being written do not count."""
        return self.filter(index__status=Forest.Status.READY)

    def of_kind(self, kind: str) -> Self:
        """A Kind, or a group of them."""
        return self.filter(kind__in=[each for each in Kind if kind in (each, each.group)])

    def during(self, first_frame: int, last_frame: int) -> Self:
        return self.filter(first_frame__lte=last_frame, last_frame__gte=first_frame)


class Visit(models.Model):
    """One person or vehicle for as long as it stays in view. In a still, one detection."""

    index = models.ForeignKey(VisitIndex, models.CASCADE, related_name="visits", db_index=False)
    video = models.ForeignKey("indexing.Video", models.CASCADE, related_name="visits")
    still = models.ForeignKey("indexing.Still", models.CASCADE, null=True, related_name="visits")
    number = models.PositiveIntegerField(help_text="Its row in the index's file.")
    kind = models.CharField(max_length=16)  # a Kind
    first_frame = models.PositiveIntegerField()
    last_frame = models.PositiveIntegerField()
    start = models.FloatField()
    end = models.FloatField()
    # Of its clearest view.
    frame = models.PositiveIntegerField()
    time = models.FloatField()
    box = models.JSONField(help_text="x, y, width and height.")
    views = models.JSONField(help_text="The frame and box of each, the clearest first.")
    before = models.CharField(max_length=16)
    after = models.CharField(max_length=16)
    confidence = models.FloatField()
    colours = models.BinaryField(null=True, help_text="Packed. Null in an older index.")
    bag = models.FloatField(default=0, help_text="How sure it is that they carry one.")
    directions = models.CharField(max_length=32, blank=True, help_text="Blank if not known.")
    # The bounds of where it stood, so that a zone need not read every visit's steps.
    left = models.FloatField()
    top = models.FloatField()
    right = models.FloatField()
    bottom = models.FloatField()
    packed_steps = models.BinaryField()

    objects = VisitQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["index", "first_frame", "last_frame"], name="visits_by_frame"),
            # It holds all that browsing filters and ranks by, so the large rows are not read.
            models.Index(
                fields=["index", "start", "end", "kind", "directions", "bag", "colours"],
                name="visits_to_browse",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["index", "number"], name="one_visit_a_number")
        ]

    def __str__(self) -> str:
        return f"visit {self.pk}"

    @property
    def group(self) -> str:
        """Either "person" or "vehicle"."""
        return Kind(self.kind).group

    @cached_property
    def steps(self) -> np.ndarray:
        """Rows of STEP."""
        return PackedSteps(self.packed_steps).all()

    def path(self, most_rows: int) -> list[list[float]]:
        """Rows of a time and a box, from the first step to the last."""
        steps = PackedSteps(self.packed_steps).spread(most_rows)
        return np.c_[steps["time"], steps["box"]].tolist()

    def box_on(self, frame: int) -> list[float] | None:
        """None if it was out of view then."""
        steps = PackedSteps(self.packed_steps).around(frame)
        after = int(steps["frame"].searchsorted(frame))
        if after < len(steps) and steps["frame"][after] == frame:
            return list(steps["box"][after].tolist())
        pair = steps[max(after - 1, 0) : after + 1]
        if len(pair) < 2 or np.ptp(pair["time"]) > _BRIDGED:
            return None
        return [round(float(np.interp(frame, pair["frame"], side)), 1) for side in pair["box"].T]


def footprints(steps: np.ndarray) -> np.ndarray:
    """The x and y of the middle of each box's lower edge."""
    return steps["box"][:, :2] + steps["box"][:, 2:] * (0.5, 1)
