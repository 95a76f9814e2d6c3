"""Videos, and folders of stills."""

import uuid
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import F, FloatField, OuterRef, Prefetch, Q, Subquery, Sum
from django.utils import timezone

from indexing.media.parts import Part
from indexing.models.cases import Case
from indexing.models.clocks import ClockJob
from indexing.models.dating import DatedFile, Knots, TimeSource, elapsed_at, was_reset
from indexing.models.forests import Forest
from indexing.models.revisions import Conversion, Revision
from indexing.models.visits import VisitIndex
from indexing.spans import joined_spans
from indexing.storage import original_path

CAMERA_LENGTH = 200
FOLDER_LENGTH = 4096


class VideoQuerySet(models.QuerySet["Video"]):
    def with_forests(self) -> Self:
        """Fetch its forests, indexes of visits and clock, with their progress, in a query each."""
        job = F("jobs__progress") * (F("jobs__end_frame") - F("jobs__first_frame"))
        forests = Forest.objects.annotate(frames_done=Sum(job, output_field=FloatField()))
        return self.prefetch_related(
            Prefetch("forests", forests.order_by("pk")),
            Prefetch("visit_indexes", VisitIndex.objects.with_progress()),
            Prefetch("clock", ClockJob.objects.defer(*ClockJob.BULKY_FIELDS)),
        )

    def with_file_time(self) -> Self:
        """Those whose time nobody has typed, or taken away."""
        same = Q(recorded=F("recorded_in_file")) | Q(recorded=None, recorded_in_file=None)
        return self.filter(same, time_typed=False)

    def and_parts_of(self, ids: Iterable[int]) -> Self:
        """These sources, and those that were found in their files."""
        return self.filter(Q(pk__in=ids) | Q(parent__in=ids))

    def with_status(self, *statuses: str) -> Self:
        newest = Forest.objects.filter(video=OuterRef("pk")).order_by("-pk").values("status")[:1]
        return self.alias(newest_status=Subquery(newest)).filter(newest_status__in=statuses)


class Video(DatedFile):
    """One source: a video file, or a folder of stills whose frames are its pictures."""

    class Kind(models.TextChoices):
        VIDEO = "video"
        STILLS = "stills"

    case = models.ForeignKey(Case, models.PROTECT, related_name="videos")
    name = models.CharField(max_length=1024, help_text="Of the file or folder, as received.")
    folder = models.CharField(
        max_length=FOLDER_LENGTH,
        blank=True,
        help_text="Where the file or the stills lay, from the folder that was added: disc/cam1.",
    )
    kind = models.CharField(max_length=16, choices=Kind)
    sha256 = models.CharField(
        "SHA-256",
        max_length=64,
        db_index=True,
        help_text="Of the file or, for stills, of the list of their hashes and names.",
    )
    size = models.BigIntegerField()
    archive_sha256 = models.CharField(
        "zip's SHA-256", max_length=64, blank=True, db_index=True, help_text="If it came in one."
    )
    # A file's further streams, recordings and pages are sources that share its original.
    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, editable=False, related_name="parts"
    )
    part = models.JSONField(default=dict, editable=False)
    label = models.CharField(max_length=100, blank=True, help_text="Ends a part's name.")
    part_count = models.PositiveIntegerField(default=0, help_text="Deleted ones included.")
    camera = models.CharField(max_length=CAMERA_LENGTH, blank=True)
    recorded = models.DateTimeField(
        null=True, blank=True, help_text="When the first frame was, by the recorder's clock."
    )
    time_typed = models.BooleanField(default=False, help_text="Even if the file says the same.")
    clock_knots = models.JSONField(default=list, help_text="Where the clock jumps or drifts.")
    correction = models.FloatField(default=0, help_text="Seconds to add to the recorder's clock.")
    searchable = models.BooleanField(
        default=True, help_text="If not, searches report it as not searched. Its forest is kept."
    )
    # Unknown until a worker has surveyed the footage.
    width = models.PositiveIntegerField(null=True)
    height = models.PositiveIntegerField(null=True)
    frame_count = models.PositiveIntegerField(null=True)
    duration = models.FloatField(null=True, help_text="In seconds.")
    survey_sha256 = models.CharField(max_length=64, blank=True, editable=False)
    missing = models.JSONField(default=list, help_text="[start, end] seconds that have no frames.")
    pauses = models.JSONField(
        default=list, help_text="[start, end] seconds that were not recorded."
    )
    slowest_interval = models.FloatField(
        null=True, help_text="Seconds between frames, at its slowest steady rate."
    )
    unread_seconds = models.FloatField(
        default=0, help_text="An estimate of the footage in its file that no source holds."
    )
    warnings = models.JSONField(default=list)
    # What the file left unsaid, and what a person has said in its place.
    assumed_frame_rate = models.FloatField(null=True)
    assumed_square_pixels = models.BooleanField(default=False)
    doubtful_shape = models.BooleanField(default=False, help_text="It is probably squeezed.")
    stated_frame_rate = models.FloatField(null=True)
    stated_aspect = models.FloatField(null=True, help_text="Width over height, upright.")
    revision = models.PositiveIntegerField(default=0, help_text="Counts changes to those two.")

    suggested_query = models.JSONField(null=True, editable=False)  # the demo's frame and boxes
    # Names its folders. An id could be given out again after a backup is restored.
    storage_key = models.UUIDField(default=uuid.uuid4, editable=False, unique=True)
    added = models.DateTimeField(default=timezone.now)
    added_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    TIME_FIELDS = (*DatedFile.TIME_FIELDS, "clock_knots")

    objects = VideoQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["case", "camera"], name="cameras_of_a_case")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_stills(self) -> bool:
        return self.kind == self.Kind.STILLS

    @property
    def path(self) -> str:
        """Its folder and name. Stills are usually named after their folder."""
        if self.is_stills and self.folder.rpartition("/")[2] == self.name:
            return self.folder
        return f"{self.folder}/{self.name}" if self.folder else self.name

    @property
    def file_name(self) -> str:
        return self.name.removesuffix(f" ({self.label})")

    @property
    def file_part(self) -> Part:
        return Part.of(self.part)

    @property
    def forest(self) -> "Forest":
        """The newest forest, whose status is the video's. Every video has one."""
        return max(self.forests.all(), key=lambda forest: forest.pk)

    @property
    def ready_visits(self) -> VisitIndex | None:
        """The index of visits that searches read."""
        indexes = self.visit_indexes.all()
        return next((each for each in indexes if each.status == each.Status.READY), None)

    @property
    def all_warnings(self) -> list[str]:
        visits = self.ready_visits
        return [*self.warnings, *self.forest.warnings, *(visits.warnings if visits else [])]

    @property
    def lost(self) -> list[list[float]]:
        """[start, end] seconds that are missing from the file or did not decode."""
        spans = [*self.missing, *(span for forest in self.forests.all() for span in forest.lost)]
        return joined_spans(spans)

    def conversion_since(self, revision: int) -> Conversion:
        if revision >= self.revision:
            return Conversion()
        return Conversion([each for each in self._revisions if each.number > revision])

    @cached_property
    def _revisions(self) -> list[Revision]:
        return list(self.revisions.filter(number__lte=self.revision))

    @property
    def cache_buster(self) -> str:
        """Ends the addresses of its pictures, so that no browser shows one from before a change."""
        return f"?revision={self.revision}" if self.revision else ""

    @property
    def original(self) -> Path:
        return original_path(self.sha256)

    @property
    def index_folder(self) -> Path:
        return settings.DATA_DIR / "index" / self.storage_key.hex

    @property
    def cache_folder(self) -> Path:
        return settings.DATA_DIR / "cache" / "videos" / self.storage_key.hex

    @property
    def notes_folder(self) -> Path:
        """Where it is noted which of its index files were found sound."""
        return self.cache_folder / "sound"

    @property
    def survey_path(self) -> Path:
        return self.index_folder / "frames.npz"

    @property
    def time_source(self) -> str:
        """Where `recorded` came from: a TimeSource, or "" if nothing gave a time."""
        is_typed = self.time_typed or self.recorded != self.recorded_in_file
        return TimeSource.USER if is_typed else self.source_in_file

    @property
    def corrected(self) -> datetime | None:
        """When the first frame really was."""
        return self.clock_time(0, self.recorded_in_file)

    @property
    def knots(self) -> Knots:
        """A typed start runs on with the picture's clock, unless that was reset on the way."""
        is_void = self.time_source == TimeSource.USER and was_reset(self.clock_knots)
        return [] if is_void else self.clock_knots

    def recorder_time(self, seconds: float, still_time: datetime | None = None) -> datetime | None:
        """A moment by the recorder. Stills with times of their own shift with their folder's."""
        if not self.is_stills:
            return _later(self.recorded, elapsed_at(self.knots, seconds))
        if self.time_source != TimeSource.USER:
            return _later(still_time, 0)
        if self.recorded is None or self.recorded_in_file is None:
            return _later(self.recorded, 0)
        shift = self.recorded.astimezone(UTC) - self.recorded_in_file
        return _later(still_time, shift.total_seconds())

    def clock_time(self, seconds: float, still_time: datetime | None = None) -> datetime | None:
        """When a moment really was."""
        return _later(self.recorder_time(seconds, still_time), self.correction)


def _later(moment: datetime | None, seconds: float) -> datetime | None:
    # In UTC, since within a zone Python adds to the wall clock, straight through a clock change.
    return moment and moment.astimezone(UTC) + timedelta(seconds=seconds)
