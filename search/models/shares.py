"""Links that show sightings to people with no account."""

import hashlib
import secrets
from pathlib import Path
from typing import Self, cast
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from indexing.models import Case
from search.models.searches import SearchJob
from search.models.subjects import Subject


def new_token() -> str:
    return secrets.token_urlsafe(32)


def seals_folder() -> Path:
    return settings.DATA_DIR / "links"


def seal_path(token: str) -> Path:
    return seals_folder() / hashlib.sha256(token.encode()).hexdigest()


def make_seal(token: str) -> int:
    """An empty file, which revoking removes. No copy can have its change time, which this gives.

    A backup cannot know what was revoked after it. So a link works only with its very own file.
    """
    seals_folder().mkdir(mode=0o700, exist_ok=True)
    seal_path(token).touch(mode=0o600)
    return seal_path(token).stat().st_ctime_ns


class ShareQuerySet(models.QuerySet["Share"]):
    def current(self) -> Self:
        return self.filter(revoked=None, expires__gt=timezone.now())

    def of_case(self, case: Case) -> Self:
        searches = SearchJob.objects.filter(Q(cases=case) | Q(query_case=case))
        return self.filter(Q(search__in=searches) | Q(subject__case=case))


class Share(models.Model):
    """A link that shows sightings of one search or one subject to whoever has it."""

    search = models.ForeignKey(SearchJob, models.CASCADE, null=True, related_name="shares")
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="shares")
    chosen = models.JSONField(
        null=True, help_text="Ids of hits, or of a subject's sightings. None: the whole search."
    )
    redacted = models.BooleanField(default=False)
    token = models.CharField(max_length=64, unique=True, default=new_token, editable=False)
    seal = models.BigIntegerField(default=0, editable=False, help_text="As `make_seal` gave it.")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()
    revoked = models.DateTimeField(null=True)

    objects = ShareQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"link {self.pk}"

    @property
    def origin(self) -> SearchJob | Subject:
        return self.search or cast(Subject, self.subject)

    @property
    def zone(self) -> ZoneInfo:
        origin = self.origin
        return origin.case.zone if isinstance(origin, Subject) else origin.zone

    @property
    def is_sealed(self) -> bool:
        try:
            return seal_path(self.token).stat().st_ctime_ns == self.seal
        except FileNotFoundError:
            return False
