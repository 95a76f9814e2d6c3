"""The shapes in which the API gives searches."""

from collections import Counter
from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import link, numbers
from indexing.api.statuses import JOB_STATUSES, CancelledField, StatusField
from indexing.models import Case
from indexing.times.parsing import local_text
from search.api.coverage_serializers import CoverageSerializer
from search.api.hit_serializers import HitSerializer
from search.api.hits import describe_hits
from search.coverage.record import coverage_of
from search.models import SearchJob, Sought, Verdict


class SearchTimeField(serializers.DateTimeField):
    """Writes a time in the zone of the search or link that it belongs to."""

    def get_attribute(self, instance: Any) -> datetime | None:
        moment = super().get_attribute(instance)
        return moment and moment.astimezone(instance.zone)

    def enforce_timezone(self, value: datetime) -> datetime:
        return value


class QueryTrackSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    page = serializers.URLField()


class QuerySerializer(serializers.ModelSerializer):
    image = serializers.SerializerMethodField()
    crop = serializers.SerializerMethodField()
    box = numbers()
    track = serializers.SerializerMethodField()
    views = serializers.SerializerMethodField()
    recognised = serializers.SerializerMethodField()
    own_frames = serializers.ListField(
        child=serializers.IntegerField(),
        allow_null=True,
        help_text="For a tracked person: the first and last frame of `video` that are left out.",
    )

    class Meta:
        model = SearchJob
        fields = [
            *("image", "crop", "box", "video", "frame", "any_orientation"),
            *("track", "views", "own_frames", "visit", "recognised"),
        ]

    def get_fields(self) -> dict[str, serializers.Field]:
        sought = serializers.ChoiceField(
            Sought.choices, source="sought", help_text="It is auto until a worker has decided."
        )
        return {**super().get_fields(), "as": sought}

    def get_recognised(self, search: SearchJob) -> str | None:
        """Person or vehicle, if the box was taken for one, even where `as` overrules that."""
        return search.recognised or None

    def get_image(self, search: SearchJob) -> str | None:
        return link(self, "api:search-image", search.pk) if search.has_picture else None

    def get_crop(self, search: SearchJob) -> str | None:
        return link(self, "api:search-crop", search.pk) if search.has_picture else None

    @extend_schema_field(QueryTrackSerializer(allow_null=True))
    def get_track(self, search: SearchJob) -> dict[str, str] | None:
        pk = search.track_id
        return {"id": str(pk), "page": link(self, "frontend:track", pk)} if pk else None

    def get_views(self, search: SearchJob) -> list[str]:
        """For a track or a visit, a picture of each view that was searched with."""
        if search.visit and search.sought != Sought.PATTERN:
            numbers = range(len(search.visit.views))
            return [link(self, "api:visit-view", search.visit_id, number) for number in numbers]
        views = search.views if search.has_picture else []
        return [link(self, "api:search-view", search.pk, view["frame"]) for view in views]


class DatesSerializer(serializers.Serializer):
    to = SearchTimeField(source="to_time", allow_null=True)
    exclude = serializers.SerializerMethodField()
    day_from = serializers.TimeField(format="%H:%M", allow_null=True)
    day_to = serializers.TimeField(format="%H:%M", allow_null=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        start = SearchTimeField(source="from_time", allow_null=True)
        return {"from": start, **super().get_fields()}

    @extend_schema_field(
        serializers.ListField(child=serializers.ListField(child=serializers.DateTimeField()))
    )
    def get_exclude(self, search: SearchJob) -> list[list[str | None]]:
        zone = search.zone
        return [[local_text(moment, zone) for moment in pair] for pair in search.dates.excluded]


class ChoicesSerializer(serializers.Serializer):
    camera = serializers.ListField(child=serializers.CharField())
    in_video = serializers.ListField(child=serializers.IntegerField())


class FiltersSerializer(DatesSerializer):
    camera = serializers.ListField(source="cameras", child=serializers.CharField())
    in_video = serializers.ListField(source="in_videos", child=serializers.IntegerField())


class CaseNameSerializer(serializers.ModelSerializer):
    class Meta:
        model = Case
        fields = ["id", "name"]


class ExamplesSerializer(serializers.Serializer):
    """How many confirmed and rejected sightings a search was given to learn from."""

    confirmed = serializers.IntegerField()
    rejected = serializers.IntegerField()


class SearchSerializer(serializers.ModelSerializer):
    """Wants the search's cases prefetched."""

    status = StatusField(JOB_STATUSES)
    cancelled = CancelledField()
    page = serializers.SerializerMethodField()
    created = SearchTimeField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    cases = CaseNameSerializer(many=True)
    time_zone = serializers.CharField(source="zone.key")
    query = QuerySerializer(source="*")
    filters = FiltersSerializer(source="*")
    examples = serializers.SerializerMethodField()

    class Meta:
        model = SearchJob
        fields = [
            *("id", "status", "error", "page", "created", "created_by", "progress", "elapsed"),
            *("cases", "time_zone", "query", "filters", "profile", "limit", "refines", "examples"),
            *("cancelled", "name"),
        ]

    def get_page(self, search: SearchJob) -> str:
        return link(self, "frontend:search", search.pk)

    @extend_schema_field(ExamplesSerializer)
    def get_examples(self, search: SearchJob) -> dict[str, int]:
        counts = Counter(search.verdicts)
        return {verdict: counts[verdict] for verdict in Verdict.values}


class SearchSummarySerializer(SearchSerializer):
    hit_count = serializers.IntegerField()
    likely_count = serializers.IntegerField(help_text="Less those that were rejected.")
    confirmed_count = serializers.IntegerField()
    rejected_count = serializers.IntegerField()
    disputed_count = serializers.IntegerField()

    class Meta(SearchSerializer.Meta):
        fields = [
            *SearchSerializer.Meta.fields,
            *("hit_count", "likely_count", "confirmed_count", "rejected_count", "disputed_count"),
        ]


class OutcomeSerializer(serializers.Serializer):
    coverage = serializers.SerializerMethodField()
    removed_hits = serializers.SerializerMethodField()

    @extend_schema_field(CoverageSerializer)
    def get_coverage(self, search: SearchJob) -> dict[str, Any]:
        return coverage_of(search)

    def get_removed_hits(self, search: SearchJob) -> int:
        """How many hits went when their video was deleted."""
        return search.found - search.sightings.count() if search.found else 0


class SearchResultSerializer(OutcomeSerializer, SearchSerializer):
    hits = serializers.SerializerMethodField()
    missing = serializers.SerializerMethodField()

    class Meta(SearchSerializer.Meta):
        fields = [
            *SearchSerializer.Meta.fields,
            *("coverage", "removed_hits", "missing", "more", "hits"),
        ]

    @extend_schema_field(ChoicesSerializer)
    def get_missing(self, search: SearchJob) -> dict[str, list[Any]]:
        """The cameras and sources in its filters that its cases no longer have."""
        scope = search.scope
        return {
            "camera": scope.missing("camera", search.cameras),
            "in_video": scope.missing("pk", search.in_videos),
        }

    @extend_schema_field(HitSerializer(many=True))
    def get_hits(self, search: SearchJob) -> list[dict[str, Any]]:
        address = link(self, "api:search-detail", search.pk)
        return describe_hits(search, self.context["request"].user, address)
