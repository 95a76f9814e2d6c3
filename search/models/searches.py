"""Searches, and what they covered."""

import uuid
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models

from indexing.cases import audit
from indexing.jobs.models import Job, JobQuerySet
from indexing.models import (
    CAMERA_LENGTH,
    DEFAULT_PROFILE,
    Case,
    Measured,
    Video,
    Visit,
    box_measurement,
)
from search.filters.ranges import DateFilter
from search.filters.scope import Scope

DEFAULT_LIMIT = 100
HIGHEST_LIMIT = 10_000
SEARCH_NAME_LENGTH = 100


class Sought(models.TextChoices):
    """What a box is taken for. The last two are the groups of a visit's kind."""

    AUTO = "auto"
    PATTERN = "pattern"
    PERSON = "person"
    VEHICLE = "vehicle"


class SearchJob(Job, Measured):
    """A query with its filters and, once done, its results. Searching again makes a new one."""

    queue = "search"
    task = "search.searches.tasks.run_job"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=SEARCH_NAME_LENGTH, blank=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="searches"
    )
    refines = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    watching = models.ForeignKey(
        "SubjectView", models.CASCADE, null=True, related_name="watches", help_text="If a Watch."
    )
    query_key = models.UUIDField(
        default=uuid.uuid4,
        db_index=True,
        help_text="Searches for the same thing have the same one, and so share their judgements.",
    )

    # The query is drawn either on an uploaded picture or on a frame of a video.
    image_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="+")
    frame = models.PositiveIntegerField(null=True)
    query_case = models.ForeignKey(
        Case, models.PROTECT, null=True, related_name="+", help_text="That video's."
    )
    stored_box = models.JSONField(help_text="x, y, width and height.")
    asked_as = models.CharField(max_length=16, choices=Sought, default=Sought.PATTERN)
    sought = models.CharField(
        max_length=16,
        choices=Sought,
        default=Sought.PATTERN,
        help_text="The same, until a worker has decided what “auto” comes to.",
    )
    recognised = models.CharField(
        max_length=16, blank=True, help_text="What the box was taken for, even if that was refused."
    )
    visit = models.ForeignKey(
        Visit, models.SET_NULL, null=True, related_name="+", help_text="That the box is round."
    )
    any_orientation = models.BooleanField(default=False)
    stored_examples = models.JSONField(
        default=list, help_text="The judged sightings that refine it."
    )
    # A search for a tracked person has further views of them among its examples.
    track = models.ForeignKey("Track", models.SET_NULL, null=True, related_name="+")
    own_frames = models.JSONField(
        null=True, help_text="The first and last frame of the track, which are not searched."
    )
    views_cut_off = models.BooleanField(
        default=False, help_text="Its track was cut, and then deleted, so no views can be trusted."
    )

    cases = models.ManyToManyField(Case, related_name="searches")
    cameras = models.JSONField(default=list, help_text="Empty for all.")
    in_videos = models.JSONField(default=list, help_text="Their ids. Empty for all.")
    profile = models.CharField(max_length=50, default=DEFAULT_PROFILE)
    limit = models.PositiveIntegerField(default=DEFAULT_LIMIT)
    time_zone = models.CharField(max_length=64, blank=True, help_text="For cases that differ.")
    from_time = models.DateTimeField(null=True)
    to_time = models.DateTimeField(null=True)
    excluded = models.JSONField(default=list, help_text="Pairs of ISO 8601 times.")
    day_from = models.TimeField(null=True)
    day_to = models.TimeField(null=True)

    coverage = models.JSONField(
        null=True, help_text="The totals, as they stood when the search ran."
    )
    found = models.PositiveIntegerField(default=0, help_text="Hits, before any were deleted.")
    more = models.BooleanField(default=False, help_text="The limit cut the list of hits.")
    elapsed = models.FloatField(null=True)

    box = box_measurement("stored_box")

    class Meta:
        ordering = ["-created"]
        verbose_name = "search"
        verbose_name_plural = "searches"

    def __str__(self) -> str:
        return f"search {self.pk}"

    @classmethod
    def due(cls) -> JobQuerySet[Any]:
        return cls.objects.claimable().filter(watching=None)

    def log(self, user: User | AnonymousUser | None, action: str, **details: Any) -> None:
        """Each of its cases gets an entry, so the details must name nothing of any one case."""
        for case in self.cases.all():
            audit.record(user, action, case, str(self), **details)

    def on_cancel(self) -> None:
        """Hits found so far stay, but nothing is vouched for."""
        self.parts.all().delete()

    def on_retry(self) -> None:
        self.sightings.all().drop()

    @property
    def dates(self) -> DateFilter:
        excluded = [
            (datetime.fromisoformat(a), datetime.fromisoformat(b)) for a, b in self.excluded
        ]
        return DateFilter(self.from_time, self.to_time, tuple(excluded), self.day_from, self.day_to)

    @dates.setter
    def dates(self, dates: DateFilter) -> None:
        self.from_time, self.to_time = dates.start, dates.end
        self.excluded = [[start.isoformat(), end.isoformat()] for start, end in dates.excluded]
        self.day_from, self.day_to = dates.day_from, dates.day_to

    @property
    def depth(self) -> int:
        """How many sightings to ask for. One over the limit shows that there are more."""
        return self.limit + 1

    @property
    def scope(self) -> Scope:
        return Scope(list(self.cases.all()), self.cameras, self.in_videos)

    @property
    def zone(self) -> ZoneInfo:
        """In which its own times are shown: its cases' or, if theirs differ, the one given."""
        return self.scope.zone or ZoneInfo(self.time_zone or "UTC")

    @property
    def image_path(self) -> Path:
        return settings.DATA_DIR / "queries" / self.image_sha256

    @property
    def has_picture(self) -> bool:
        """False once the video that the box was drawn on has been deleted."""
        return bool(self.image_sha256 or self.video_id)

    @property
    def examples(self) -> list[dict[str, Any]]:
        """Each has a `video`, `frame`, `box` and `verdict`, and the `revision` of that box."""
        ids = {each["video"] for each in self.stored_examples}
        videos = Video.objects.only("revision").in_bulk(ids)
        return [
            each
            | {
                "box": video.conversion_since(each["revision"]).box(each["box"]),
                "revision": video.revision,
            }
            for each in self.stored_examples
            if (video := videos.get(each["video"]))
        ]

    @examples.setter
    def examples(self, examples: list[dict[str, Any]]) -> None:
        self.stored_examples = examples

    @property
    def verdicts(self) -> list[str]:
        """Of the examples that people judged, as against the views that a track gave."""
        return [each["verdict"] for each in self.stored_examples if not each.get("is_view")]

    @property
    def views(self) -> list[dict[str, Any]]:
        """For a tracked person, the frame and box of each, the query's own first."""
        if not self.own_frames:
            return []
        others = [example for example in self.examples if example.get("is_view")]
        return [{"frame": self.frame, "box": self.box}, *others]


class SearchPart(Job):
    """Some videos of a search that is split among hosts. It lasts only while that is running."""

    queue = "search"
    task = "search.searches.tasks.run_parts"

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="parts")
    search_token = models.UUIDField(null=True, help_text="Of the attempt that wants it.")
    meant_for = models.CharField(max_length=300, help_text="A cluster. Any other may take it.")
    videos = models.JSONField(help_text="Their ids.")
    plan = models.CharField(max_length=64, help_text="A hash of what is to be searched.")
    found = models.BinaryField()

    def __str__(self) -> str:
        return f"part {self.pk} of search {self.search_id}"


class CoveredSource(Measured):
    """What a finished search did with one video. It outlives the video."""

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="sources")
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="+")
    camera = models.CharField(max_length=CAMERA_LENGTH, blank=True)
    state = models.CharField(max_length=16)
    start = models.FloatField(null=True, help_text="In seconds since 1970, like the end.")
    end = models.FloatField(null=True)
    # The video's clock when the dates were applied to it, so that a later change shows.
    recorded = models.DateTimeField(null=True)
    correction = models.FloatField()
    time_zone = models.CharField(max_length=64)
    account = models.JSONField(help_text="Its name and amounts, and the reason for its state.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.account["name"]
