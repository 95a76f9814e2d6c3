"""The shapes in which the API gives searches."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.models import Video
from indexing.serializers import link
from search.coverage import State, summarise
from search.models import SearchJob, Sighting


class HitSerializer(serializers.ModelSerializer):
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    kind = serializers.ChoiceField(Video.Kind.choices, source="video.kind")
    camera = serializers.CharField(source="video.camera")
    still = serializers.CharField(source="still.name", allow_null=True)
    recorded = serializers.DateTimeField(allow_null=True)
    box = serializers.ListField(child=serializers.FloatField())
    width = serializers.SerializerMethodField()
    height = serializers.SerializerMethodField()
    crop = serializers.SerializerMethodField()
    picture = serializers.SerializerMethodField()
    heat_map = serializers.SerializerMethodField()

    class Meta:
        model = Sighting
        fields = [
            *("id", "video", "source", "kind", "camera", "still", "frame", "time", "start", "end"),
            *("recorded", "box", "width", "height", "score", "strength"),
            *("crop", "picture", "heat_map"),
        ]

    def get_width(self, hit: Sighting) -> int | None:
        return (hit.still or hit.video).width

    def get_height(self, hit: Sighting) -> int | None:
        return (hit.still or hit.video).height

    def get_crop(self, hit: Sighting) -> str:
        return link(self, "api:search-hit-crop", hit.search_id, hit.pk)

    def get_picture(self, hit: Sighting) -> str:
        return link(self, "api:search-hit-picture", hit.search_id, hit.pk)

    def get_heat_map(self, hit: Sighting) -> str:
        return link(self, "api:search-hit-heat-map", hit.search_id, hit.pk)


class QuerySerializer(serializers.ModelSerializer):
    image = serializers.SerializerMethodField()
    crop = serializers.SerializerMethodField()
    box = serializers.ListField(child=serializers.FloatField())

    class Meta:
        model = SearchJob
        fields = ["image", "crop", "box", "video", "frame", "any_orientation"]

    def get_image(self, search: SearchJob) -> str | None:
        return link(self, "api:search-image", search.pk) if search.has_picture else None

    def get_crop(self, search: SearchJob) -> str | None:
        return link(self, "api:search-crop", search.pk) if search.has_picture else None


class FiltersSerializer(serializers.Serializer):
    to = serializers.DateTimeField(source="end", allow_null=True)
    exclude = serializers.ListField(
        source="excluded", child=serializers.ListField(child=serializers.DateTimeField())
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        start = serializers.DateTimeField(source="start", allow_null=True)
        return {"from": start, **super().get_fields()}


class AmountsSerializer(serializers.Serializer):
    seconds_searched = serializers.FloatField()
    seconds_excluded = serializers.FloatField()
    seconds_unavailable = serializers.FloatField()
    stills_searched = serializers.IntegerField()
    stills_excluded = serializers.IntegerField()
    stills_unavailable = serializers.IntegerField()


class SourceCoverageSerializer(AmountsSerializer):
    video = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Video.Kind.choices)
    camera = serializers.CharField()
    state = serializers.ChoiceField([state.value for state in State])
    reason = serializers.CharField()
    undated = serializers.BooleanField()
    damaged = serializers.BooleanField()
    samples_per_second = serializers.FloatField(allow_null=True)
    hits = serializers.IntegerField()
    deleted = serializers.BooleanField()


class CoverageSerializer(AmountsSerializer):
    """Every source is counted once, as searched, excluded or unavailable."""

    searched = serializers.IntegerField()
    excluded = serializers.IntegerField()
    unavailable = serializers.IntegerField()
    partial = serializers.IntegerField(  # type: ignore[assignment]
        help_text="Of the unavailable, those searched in part."
    )
    undated = serializers.IntegerField(help_text="Searched whatever the dates, having none.")
    damaged = serializers.IntegerField(help_text="Searched but for frames that cannot be read.")
    sources = SourceCoverageSerializer(many=True)


class SearchSerializer(serializers.ModelSerializer):
    page = serializers.SerializerMethodField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    query = QuerySerializer(source="*")
    filters = FiltersSerializer(source="dates")

    class Meta:
        model = SearchJob
        fields = [
            *("id", "status", "error", "page", "created", "created_by", "progress", "elapsed"),
            *("query", "filters", "profile", "limit"),
        ]

    def get_page(self, search: SearchJob) -> str:
        return link(self, "frontend:search", search.pk)


class SearchSummarySerializer(SearchSerializer):
    hit_count = serializers.IntegerField()
    likely_count = serializers.IntegerField()

    class Meta(SearchSerializer.Meta):
        fields = [*SearchSerializer.Meta.fields, "hit_count", "likely_count"]


class SearchResultSerializer(SearchSerializer):
    coverage = serializers.SerializerMethodField()
    removed_hits = serializers.SerializerMethodField()
    hits = HitSerializer(source="sightings", many=True)

    class Meta(SearchSerializer.Meta):
        fields = [*SearchSerializer.Meta.fields, "coverage", "removed_hits", "hits"]

    @extend_schema_field(CoverageSerializer)
    def get_coverage(self, search: SearchJob) -> dict[str, Any]:
        if search.coverage is None:  # nothing is vouched for until the search is done
            return summarise([], {})
        remaining = set(Video.objects.values_list("pk", flat=True))
        sources = [
            {**source, "deleted": source["video"] not in remaining}
            for source in search.coverage["sources"]
        ]
        return {**search.coverage, "sources": sources}

    def get_removed_hits(self, search: SearchJob) -> int:
        """How many hits went when their video was deleted."""
        if search.coverage is None:
            return 0
        found = sum(source["hits"] for source in search.coverage["sources"])
        return found - len(search.sightings.all())
