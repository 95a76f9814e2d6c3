"""The shapes in which the API gives shared links, and all that one shows."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import link
from indexing.api.statuses import JOB_STATUSES, StatusField
from indexing.times.parsing import local_text
from search.api.hit_serializers import SharedHitSerializer
from search.api.hits import describe_hits
from search.api.search_serializers import DatesSerializer, OutcomeSerializer, SearchTimeField
from search.models import SearchJob, Share

DEFAULT_DAYS = 7
MOST_DAYS = 90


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
