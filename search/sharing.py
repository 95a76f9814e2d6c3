"""Links for people with no account: making and revoking them, and all that they show."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import NotFound

from indexing.serializers import link
from indexing.statuses import JOB_STATUSES, StatusField
from search.access import record_search
from search.hits import describe_hits, local_text
from search.models import SearchJob, Share
from search.serializers import (
    DatesSerializer,
    OutcomeSerializer,
    SearchTimeField,
    SharedHitSerializer,
)

DEFAULT_DAYS = 7
MOST_DAYS = 90


@transaction.atomic
def make_share(user: User | AnonymousUser, search: SearchJob, days: int) -> Share:
    share = search.shares.create(created_by_id=user.pk, expires=timezone.now() + timedelta(days))
    record_search(user, "shared", search, link=share.pk, expires=share.expires)
    return share


@transaction.atomic
def revoke_share(user: User | AnonymousUser, share: Share) -> None:
    if Share.objects.filter(pk=share.pk, revoked=None).update(revoked=timezone.now()):
        record_search(user, "revoked", share.search, link=share.pk)


def open_share(token: str) -> Share:
    """Every request through a link comes here, for pictures too."""
    live = Share.objects.filter(revoked=None, expires__gt=timezone.now())
    share = live.select_related("search").prefetch_related("search__cases").filter(token=token)
    if not (found := share.first()):
        raise NotFound("This link has expired, has been revoked, or never existed.")
    record_search(None, "viewed", found.search, link=found.pk)
    return found


class ShareRequestSerializer(serializers.Serializer):
    days = serializers.IntegerField(min_value=1, max_value=MOST_DAYS, default=DEFAULT_DAYS)


class ShareSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created = SearchTimeField()
    expires = SearchTimeField()
    revoked = SearchTimeField(allow_null=True)

    class Meta:
        model = Share
        fields = ["id", "url", "created", "created_by", "expires", "revoked"]

    def get_url(self, share: Share) -> str:
        return link(self, "frontend:shared", share.token)


class SharedSearchSerializer(OutcomeSerializer, serializers.ModelSerializer):
    """The query is left out: it may be another frame, or a private photograph."""

    status = StatusField(JOB_STATUSES)
    expires = serializers.SerializerMethodField()
    time_zone = serializers.CharField(source="zone.key")
    filters = DatesSerializer(source="*")
    hits = serializers.SerializerMethodField()

    class Meta:
        model = SearchJob
        fields = [
            *("expires", "status", "time_zone", "profile", "limit", "filters"),
            *("coverage", "removed_hits", "more", "hits"),
        ]

    @extend_schema_field(serializers.DateTimeField)
    def get_expires(self, search: SearchJob) -> str | None:
        return local_text(self.context["share"].expires, search.zone)

    @extend_schema_field(SharedHitSerializer(many=True))
    def get_hits(self, search: SearchJob) -> list[dict[str, Any]]:
        address = link(self, "api:shared-detail", self.context["share"].token)
        shown = list(SharedHitSerializer().fields)
        hits = describe_hits(search, AnonymousUser(), address)
        return [{name: hit[name] for name in shown} for hit in hits]
