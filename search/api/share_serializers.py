"""The shapes in which the API gives shared links, and all that one shows."""

from functools import cached_property
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import id_field, link
from indexing.api.statuses import JOB_STATUSES, StatusField
from indexing.times.parsing import local_text
from search.api.coverage_serializers import CoverageSerializer
from search.api.hit_serializers import SharedHitSerializer
from search.api.hits import describe_hits, describe_rows
from search.api.search_serializers import DatesSerializer, SearchTimeField
from search.api.subjects.describing import as_hit
from search.coverage.record import coverage_of
from search.exhibits.link_contents import hits_in, reviews_in
from search.judgements.reviews import Reviews
from search.models import HIGHEST_LIMIT, SearchJob, Share, Subject

DEFAULT_DAYS = 7
MOST_DAYS = 90


class ShareRequestSerializer(serializers.Serializer):
    days = serializers.IntegerField(min_value=1, max_value=MOST_DAYS, default=DEFAULT_DAYS)
    hits = serializers.ListField(
        child=id_field(),
        required=False,
        min_length=1,
        max_length=HIGHEST_LIMIT,
        help_text="By default the confirmed ones, or the likely ones if none is.",
    )
    redact = serializers.BooleanField(default=True, help_text="Obscure everyone else.")


class ShareSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created = SearchTimeField()
    expires = SearchTimeField()
    revoked = SearchTimeField(allow_null=True)
    live = serializers.SerializerMethodField()
    sighting_count = serializers.SerializerMethodField()

    class Meta:
        model = Share
        fields = [
            *("id", "url", "created", "created_by", "expires", "revoked", "live"),
            *("sighting_count", "redacted"),
        ]

    def get_url(self, share: Share) -> str:
        return link(self, "frontend:shared", share.token)

    def get_live(self, share: Share) -> bool:
        return not share.revoked and share.expires > timezone.now() and share.is_sealed

    def get_sighting_count(self, share: Share) -> int | None:
        """How many were chosen. Null for a link that holds a whole search."""
        return None if share.chosen is None else len(share.chosen)


class CaseShareSerializer(ShareSerializer):
    """The address, page and name are blank if it also covers a case that you are not in."""

    name = serializers.SerializerMethodField()
    page = serializers.SerializerMethodField()

    class Meta(ShareSerializer.Meta):
        fields = [*ShareSerializer.Meta.fields, "name", "page"]

    def _is_own(self, share: Share) -> bool:
        return not share.search_id or share.search_id in self.context["own_searches"]

    def get_url(self, share: Share) -> str:
        return super().get_url(share) if self._is_own(share) else ""

    def get_name(self, share: Share) -> str:
        return share.origin.name if self._is_own(share) else ""

    def get_page(self, share: Share) -> str:
        page = "frontend:search" if share.search_id else "frontend:subject"
        return link(self, page, share.origin.pk) if self._is_own(share) else ""


class SharedSightingsSerializer(serializers.Serializer):
    """Not the query, which may be another frame or a private photograph, nor a subject's name."""

    expires = serializers.SerializerMethodField()
    time_zone = serializers.CharField(source="zone.key")
    redacted = serializers.BooleanField()
    is_selection = serializers.SerializerMethodField()
    removed_hits = serializers.SerializerMethodField()
    hits = serializers.SerializerMethodField()

    @extend_schema_field(serializers.DateTimeField)
    def get_expires(self, share: Share) -> str | None:
        return local_text(share.expires, share.zone)

    def get_is_selection(self, share: Share) -> bool:
        """If not, it holds all of a search's hits."""
        return share.chosen is not None

    def get_removed_hits(self, share: Share) -> int:
        """How many went with their footage, or are no longer confirmed as the subject."""
        held = cast(SearchJob, share.search).found if share.chosen is None else len(share.chosen)
        return max(held - len(self._hits), 0)

    @extend_schema_field(SharedHitSerializer(many=True))
    def get_hits(self, share: Share) -> list[dict[str, Any]]:
        shown = list(SharedHitSerializer().fields)
        unfolded = {} if share.chosen is None else {"weak": False}
        return [{name: hit[name] for name in shown} | unfolded for hit in self._hits]

    @cached_property
    def _hits(self) -> list[dict[str, Any]]:
        share = cast(Share, self.instance)
        address, origin = link(self, "api:shared-detail", share.token), share.origin
        if not isinstance(origin, Subject):
            return describe_hits(origin, AnonymousUser(), address, hits_in(share))
        reviews = reviews_in(share, origin)
        known = Reviews(row for review in reviews for row in review.history)
        return describe_rows([*map(as_hit, reviews)], known, AnonymousUser(), lambda _hit: address)


class SharedSearchSerializer(SharedSightingsSerializer):
    status = StatusField(JOB_STATUSES, source="search.status")
    profile = serializers.CharField(source="search.profile")
    limit = serializers.IntegerField(source="search.limit")
    filters = DatesSerializer(source="search")
    coverage = serializers.SerializerMethodField()
    more = serializers.BooleanField(source="search.more")

    @extend_schema_field(CoverageSerializer)
    def get_coverage(self, share: Share) -> dict[str, Any]:
        return coverage_of(cast(SearchJob, share.search))
