"""The jobs that make exhibits, and what each is to show."""

import shutil
import uuid
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from indexing.cases import audit
from indexing.jobs.models import Job
from indexing.models import Case, Video
from search.models.judgements import Judgement
from search.models.searches import SearchJob
from search.models.sightings import Sighting
from search.models.subjects import SUBJECT_NAME_LENGTH, Subject
from search.models.tracks import Track

REFERENCE_LENGTH = SUBJECT_NAME_LENGTH


class Export(Job):
    """Makes one exhibit. If that is to be reviewed, the job runs once before and once after."""

    class Stage(models.TextChoices):
        PLANNING = "planning"  # finding whom to hide
        WRITING = "writing"

    queue = "exports"
    task = "search.exhibits.tasks.run_job"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="Whoever last set it going. It ends with their access.",
    )
    cases = models.ManyToManyField(Case, related_name="exports")
    search = models.ForeignKey(SearchJob, models.CASCADE, null=True, related_name="exports")
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="exports")
    time_zone = models.CharField(max_length=64)

    reference = models.CharField(max_length=REFERENCE_LENGTH)
    film = models.BooleanField(default=True)
    redact = models.BooleanField(default=True)
    review = models.BooleanField(default=True)
    notes = models.BooleanField(default=False)
    names = models.BooleanField(default=False)

    stage = models.CharField(max_length=16, choices=Stage)
    sha256 = models.CharField("zip's SHA-256", max_length=64, blank=True)
    size = models.BigIntegerField(null=True)
    is_private = models.BooleanField(
        default=False, help_text="It holds a note that not every member may read."
    )

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"export {self.pk}"

    @classmethod
    def showing(cls, video: Video) -> QuerySet["Export"]:
        items = ExportItem.objects.filter(video=video)
        shows_it = Q(pk__in=items.values("export")) | Q(search__video=video)
        return cls.objects.filter(shows_it)

    def log(self, user: User | AnonymousUser | None, action: str, **details: Any) -> None:
        """Each of its cases gets an entry, so the details must name nothing of any one case."""
        for case in self.cases.all():
            audit.record(user, action, case, str(self), **details)

    @property
    def awaits_review(self) -> bool:
        return (self.status, self.stage) == (self.Status.DONE, self.Stage.PLANNING)

    @property
    def is_written(self) -> bool:
        return (self.status, self.stage) == (self.Status.DONE, self.Stage.WRITING)

    @property
    def folder(self) -> Path:
        return settings.DATA_DIR / "exports" / self.pk.hex

    @property
    def zip_path(self) -> Path:
        return self.folder / "exhibit.zip"

    @property
    def film_path(self) -> Path:
        return self.folder / "film.mp4"


class ExportItem(models.Model):
    """One unbroken stretch of a sighting or a track. A track with long gaps has several."""

    class Kind(models.TextChoices):
        SIGHTING = "sighting"
        TRACK = "track"

    export = models.ForeignKey(Export, models.CASCADE, related_name="items")
    kind = models.CharField(max_length=16, choices=Kind)
    number = models.PositiveIntegerField(help_text="Of its sighting or track in the exhibit.")
    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    first_frame = models.PositiveIntegerField()
    last_frame = models.PositiveIntegerField()
    # One of these is set: a search's hit, a subject's sighting or a track.
    hit = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="+")
    judgement = models.ForeignKey(Judgement, models.SET_NULL, null=True, related_name="+")
    track = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="+")
    verdict = models.CharField(max_length=16, blank=True, help_text="When it was chosen.")
    fingerprint = models.CharField(max_length=64, help_text="Of its boxes when it was chosen.")

    plan = models.JSONField(null=True, help_text="Whom the software would hide.")
    edits = models.JSONField(default=dict, help_text="What the review changed of that.")
    edit_count = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.last_frame + 1)


# These are signals because footage and cases are deleted by code that cannot import this.
@receiver(post_delete, sender=Export)
def _remove_files(instance: Export, **_signal: Any) -> None:
    transaction.on_commit(partial(shutil.rmtree, instance.folder, ignore_errors=True))


@receiver(pre_delete, sender=Video)
def _erase_exports(instance: Video, **_signal: Any) -> None:
    """No copy of deleted footage is kept. The row stays, to say why its exhibit has gone."""
    for export in Export.showing(instance):
        Export.objects.filter(pk=export.pk).expire(
            status=Job.Status.FAILED,
            finished=timezone.now(),
            error="Footage that it showed was deleted, and so it was erased.",
        )
        export.items.all().delete()
        _remove_files(export)
