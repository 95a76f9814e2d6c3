"""The shapes in which the API gives subjects."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import link
from indexing.api.statuses import JOB_STATUSES, StatusField
from indexing.times.parsing import local_text
from search.api.coverage_serializers import FactSerializer
from search.api.hit_serializers import HitSerializer
from search.models import Sought, Subject, SubjectView
from search.subjects.checks import CheckState, checks_of, summarise_checks
from search.subjects.conflicts import ConflictKind
from search.subjects.unjudged import first_found, tally

CHECK_STATES = [state.value for state in CheckState]
CONFLICT_KINDS = [kind.value for kind in ConflictKind]


class SubjectViewSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    search = serializers.UUIDField(source="search_id", help_text="Its first, of the whole case.")
    status = StatusField(JOB_STATUSES, source="search.status")
    page = serializers.SerializerMethodField()
    crop = serializers.SerializerMethodField()

    def get_fields(self) -> dict[str, serializers.Field]:
        sought = serializers.ChoiceField(Sought.choices, source="search.sought")
        return {**super().get_fields(), "as": sought}

    def get_page(self, view: SubjectView) -> str:
        return link(self, "frontend:search", view.search_id)

    def get_crop(self, view: SubjectView) -> str | None:
        return link(self, "api:search-crop", view.search_id) if view.search.has_picture else None


class InboxCountSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="Hits that nobody has judged, less the weak.")
    likely = serializers.IntegerField(help_text="Of those.")
    weak = serializers.IntegerField()


class SubjectSummarySerializer(serializers.ModelSerializer):
    """Wants `counts` in its context."""

    kind = serializers.ChoiceField(Subject.Kind.choices)
    page = serializers.SerializerMethodField()
    created = serializers.SerializerMethodField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    views = SubjectViewSerializer(source="searched_views", many=True)
    sighting_count = serializers.SerializerMethodField()
    inbox = serializers.SerializerMethodField()

    class Meta:
        model = Subject
        fields = [
            *("id", "case", "name", "reference", "description", "kind", "watched", "page"),
            *("created", "created_by", "views", "sighting_count", "inbox"),
        ]

    def get_page(self, subject: Subject) -> str:
        return link(self, "frontend:subject", subject.pk)

    @extend_schema_field(serializers.DateTimeField)
    def get_created(self, subject: Subject) -> str | None:
        return local_text(subject.created, subject.case.zone)

    def get_sighting_count(self, subject: Subject) -> int:
        return self.context["counts"][subject.pk].sightings

    @extend_schema_field(InboxCountSerializer)
    def get_inbox(self, subject: Subject) -> dict[str, int]:
        return self.context["counts"][subject.pk].inbox


class CheckTotalsSerializer(serializers.Serializer):
    """Every source of the case is counted once, under one of the four states."""

    total = serializers.IntegerField()
    checked = serializers.IntegerField(help_text="Wholly searched for every view.")
    partial = serializers.IntegerField()  # type: ignore[assignment]
    waiting = serializers.IntegerField(help_text="They will be checked unasked.")
    unchecked = serializers.IntegerField()
    seconds_searched = serializers.FloatField()
    stills_searched = serializers.IntegerField()
    facts = FactSerializer(many=True, help_text="All of the above, as people read it.")


class SubjectSerializer(SubjectSummarySerializer):
    overlapping_cameras = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField())
    )
    coverage = serializers.SerializerMethodField()
    first_found = serializers.SerializerMethodField()

    class Meta(SubjectSummarySerializer.Meta):
        fields = [
            *SubjectSummarySerializer.Meta.fields,
            "overlapping_cameras",
            "coverage",
            "first_found",
        ]

    @extend_schema_field(CheckTotalsSerializer)
    def get_coverage(self, subject: Subject) -> dict[str, Any]:
        return summarise_checks(checks_of(subject))

    @extend_schema_field(InboxCountSerializer)
    def get_first_found(self, subject: Subject) -> dict[str, int]:
        """Of its views' first searches, whose hits are not in the inbox."""
        return tally(first_found(subject))


class SourceCheckSerializer(serializers.Serializer):
    video = serializers.IntegerField(source="video.pk")
    name = serializers.CharField(source="video.name")
    camera = serializers.CharField(source="video.camera")
    state = serializers.ChoiceField(CHECK_STATES)
    reason = serializers.CharField()
    seconds_searched = serializers.FloatField(source="seconds")
    stills_searched = serializers.IntegerField(source="stills")


class SubjectHitSerializer(HitSerializer):
    """What was on the screen when it was judged. No search owns it."""

    search = None  # type: ignore[assignment]
    starts = serializers.DateTimeField(allow_null=True, help_text="As corrected, like `ends`.")
    ends = serializers.DateTimeField(allow_null=True)
    duration = serializers.FloatField()


class ChronologyEntrySerializer(SubjectHitSerializer):
    gap = serializers.FloatField(allow_null=True, help_text="Seconds since it was last in view.")
    view = serializers.IntegerField(allow_null=True, help_text="With which it was found.")
    repeats = SubjectHitSerializer(many=True, help_text="Shorter sightings of the same moment.")


class ClaimSerializer(serializers.Serializer):
    subject = serializers.UUIDField()
    name = serializers.CharField()
    page = serializers.URLField()
    hit = SubjectHitSerializer()
    repeats = SubjectHitSerializer(many=True)


class ConflictSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(CONFLICT_KINDS)
    claims = ClaimSerializer(many=True)


class OfferedHitSerializer(HitSerializer):
    query_crop = serializers.URLField(help_text="The view that found it.")
