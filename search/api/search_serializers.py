"""The shapes in which the API gives searches."""

from collections import Counter
from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import link, numbers
from indexing.api.statuses import JOB_STATUSES, CancelledField, StatusField
from indexing.models import Case, Video
from indexing.times.parsing import local_text
from search.api.coverage_serializers import CoverageSerializer
from search.api.hits import describe_hits
from search.coverage.record import coverage_of
from search.judgements.reviews import OUTCOMES
from search.models import CLIENT_LENGTH, NOTE_LENGTH, SearchJob, Sighting, Sought, Verdict


class SearchTimeField(serializers.DateTimeField):
    """Writes a time in the zone of the search that it belongs to."""

    def get_attribute(self, instance: Any) -> datetime | None:
        moment = super().get_attribute(instance)
        return moment and moment.astimezone(getattr(instance, "search", instance).zone)

    def enforce_timezone(self, value: datetime) -> datetime:
        return value


class JudgementSerializer(serializers.Serializer):
    """Your own verdict and note. One that is left out stays, and a blank one is withdrawn."""

    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True)
    note = serializers.CharField(max_length=NOTE_LENGTH, allow_blank=True)
    client = serializers.CharField(max_length=CLIENT_LENGTH, help_text="Goes with `sequence`.")
    sequence = serializers.IntegerField(
        min_value=1,
        max_value=2**53,
        help_text="A change is ignored if this client has sent as high a number for this hit.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("client" in attrs) != ("sequence" in attrs):
            raise serializers.ValidationError({"sequence": ["It goes together with client."]})
        return attrs


class OpinionSerializer(serializers.Serializer):
    """What one member now says of a hit."""

    author = serializers.CharField()
    is_yours = serializers.BooleanField()
    verdict = serializers.ChoiceField(Verdict.choices, allow_blank=True)
    judged = serializers.DateTimeField(allow_null=True)
    note = serializers.CharField()
    noted = serializers.DateTimeField(allow_null=True)


class SharedHitSerializer(serializers.Serializer):
    """All that a shared link tells of a hit."""

    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Video.Kind.choices)
    camera = serializers.CharField()
    recorded = serializers.DateTimeField(allow_null=True, help_text="As corrected.")
    time_zone = serializers.CharField()
    frame = serializers.IntegerField()
    time = serializers.FloatField()
    start = serializers.FloatField()
    end = serializers.FloatField()
    box = numbers()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    score = serializers.FloatField()
    strength = serializers.ChoiceField(Sighting.Strength.choices)
    verdict = serializers.ChoiceField(OUTCOMES, allow_blank=True)
    recalled = serializers.BooleanField(help_text="Listed as it was judged in an earlier search.")
    crop = serializers.URLField()
    picture = serializers.URLField()
    heat_map = serializers.URLField()


class HitSerializer(SharedHitSerializer):
    video = serializers.IntegerField()
    source = serializers.CharField()  # type: ignore[assignment]
    still = serializers.CharField(allow_null=True)
    recorder_time = serializers.DateTimeField(allow_null=True)
    path = serializers.ListField(child=numbers(), help_text="Rows of a time and a box.")
    visit = serializers.IntegerField(allow_null=True, help_text="The visit that it is.")
    wearer = serializers.IntegerField(
        allow_null=True, help_text="For a pattern: the person's visit that it lies on."
    )
    views = serializers.ListField(child=serializers.URLField(), help_text="A visit's crops.")
    matched = serializers.ListField(
        child=serializers.FloatField(),
        allow_null=True,
        help_text="The start and end of this search's match, if it outlasts what was judged.",
    )
    judgements = OpinionSerializer(many=True)
    changes = serializers.IntegerField(help_text="How often its judgements have been saved.")
    note = serializers.CharField(help_text="The latest.")
    judged_by = serializers.CharField(allow_null=True, help_text="Who first gave a verdict.")
    judged = serializers.DateTimeField(allow_null=True)


class SeenSerializer(serializers.Serializer):
    changes = serializers.IntegerField(required=False, help_text="From your last answer.")


class JudgedHitsSerializer(serializers.Serializer):
    changes = serializers.IntegerField()
    hits = HitSerializer(many=True, help_text="Empty if nothing has changed since `changes`.")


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
            "cancelled",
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

    class Meta(SearchSerializer.Meta):
        fields = [*SearchSerializer.Meta.fields, "coverage", "removed_hits", "more", "hits"]

    @extend_schema_field(HitSerializer(many=True))
    def get_hits(self, search: SearchJob) -> list[dict[str, Any]]:
        address = link(self, "api:search-detail", search.pk)
        return describe_hits(search, self.context["request"].user, address)
