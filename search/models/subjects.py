"""The people and things that an inquiry is about, and the jobs that watch for them."""

import uuid
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.utils import timezone

from indexing.cases import audit
from indexing.jobs.models import Job, JobQuerySet
from indexing.models import Case, IndexJob
from search.models.searches import SearchJob, Sought

SUBJECT_NAME_LENGTH = 200
DESCRIPTION_LENGTH = 4000


class Subject(models.Model):
    """Its sightings are the judgements, in its case, that have one of its `query_keys`."""

    class Kind(models.TextChoices):
        PERSON = "person"
        VEHICLE = "vehicle"
        THING = "thing"  # of which there may be several, so it is never in conflict

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    case = models.ForeignKey(Case, models.PROTECT, related_name="subjects")
    name = models.CharField(max_length=SUBJECT_NAME_LENGTH)
    reference = models.CharField(max_length=SUBJECT_NAME_LENGTH, blank=True)
    description = models.TextField(max_length=DESCRIPTION_LENGTH, blank=True)
    stated_kind = models.CharField(max_length=16, choices=Kind, blank=True)
    watched = models.BooleanField(default=True)
    overlapping_cameras = models.JSONField(
        default=list, help_text="Pairs of cameras on which it can be seen at once."
    )
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"subject {self.pk}"

    def log(self, user: User | AnonymousUser | None, action: str, **details: Any) -> None:
        audit.record(user, action, self.case, str(self), **details)

    @property
    def query_keys(self) -> list[uuid.UUID]:
        """Its own id is the key of the sightings that were added by hand."""
        return [self.pk, *(view.query_key for view in self.views.all())]

    @property
    def searched_views(self) -> list["SubjectView"]:
        return [view for view in self.views.all() if not view.is_removed]

    @property
    def kind(self) -> str:
        is_vehicle = {view.search.sought for view in self.searched_views[:1]} == {Sought.VEHICLE}
        return self.stated_kind or (self.Kind.VEHICLE if is_vehicle else self.Kind.PERSON)


class SubjectView(models.Model):
    """One thing to know a subject by, such as a man's back, his tattoo or his car."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="views")
    search = models.OneToOneField(
        SearchJob,
        models.RESTRICT,
        related_name="+",
        help_text="Its first, of the whole case. It holds the picture and the box.",
    )
    query_key = models.UUIDField(db_index=True, help_text="That search's.")
    since = models.DateTimeField(help_text="Hits in footage added after this go to the inbox.")
    is_removed = models.BooleanField(
        default=False, help_text="It is not searched with, but its judgements still count."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"view {self.pk}"


class Watch(SearchJob):
    """A search that nobody asked for. It has the indexing workers, so it delays nobody's own."""

    queue = IndexJob.queue
    task = "search.subjects.tasks.run_watch"

    class Meta:
        proxy = True

    @classmethod
    def due(cls) -> JobQuerySet[Any]:
        return cls.objects.claimable().exclude(watching=None)


class InboxNotice(Job):
    """An e-mail to a case's members, about the hits of the watches that ended before it."""

    queue = IndexJob.queue
    task = "search.subjects.tasks.run_notice"

    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    hit_count = models.PositiveIntegerField(default=0, help_text="With none, nothing is sent.")

    def __str__(self) -> str:
        return f"notice {self.pk}"
