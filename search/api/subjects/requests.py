"""The shapes in which the API takes subjects and changes to them."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from indexing.api.fields import CaseField, ChosenCaseSerializer, id_field
from indexing.models import CAMERA_LENGTH
from search.api.search_requests import MOST_CHOICES, BoxField, SearchRequestSerializer
from search.models import NOTE_LENGTH, Subject
from search.searches.creation import SearchRequest

MOST_MINUTES = 24 * 60
_QUERY = ("image", "video", "frame", "search", "hit", "track", "visit", "box", "any_orientation")


def take_query(asked: dict[str, Any]) -> SearchRequest:
    """Removes the fields that name a picture and a box."""
    names = {field.name for field in fields(SearchRequest)} - {"name", "case"}
    return SearchRequest(**{name: asked.pop(name) for name in names & asked.keys()})


def _require_one(attrs: dict[str, Any], *origins: str) -> None:
    if len(attrs.keys() & set(origins)) != 1:
        choices = f"{', '.join(origins[:-1])} or {origins[-1]}"
        raise ValidationError({origins[0]: [f"Give exactly one of: {choices}."]})


class ViewRequestSerializer(serializers.Serializer):
    """A picture and a box, named as for a search."""

    def get_fields(self) -> dict[str, serializers.Field]:
        known = SearchRequestSerializer().get_fields()
        query = {name: known[name] for name in (*_QUERY, "as")}
        query["search"].help_text = "A search, whose query and verdicts it takes."
        query["hit"].help_text = "A hit, which is confirmed."
        return query | super().get_fields()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        _require_one(attrs, "search", "image", "video", "hit", "visit", "track")
        return attrs


class SubjectNamesSerializer(serializers.ModelSerializer):
    class Meta:
        model = Subject
        fields = ["name", "reference", "description"]


class SubjectChangeSerializer(SubjectNamesSerializer):
    kind = serializers.ChoiceField(
        Subject.Kind.choices,
        source="stated_kind",
        required=False,
        help_text="A thing, of which there may be several, is never in conflict.",
    )
    watched = serializers.BooleanField(required=False, allow_null=True)  # a form may leave it out
    overlapping_cameras = serializers.ListField(
        child=serializers.ListField(
            child=serializers.CharField(max_length=CAMERA_LENGTH), min_length=2, max_length=2
        ),
        required=False,
        max_length=MOST_CHOICES,
        help_text="Pairs of cameras on which it can be seen at once.",
    )

    class Meta(SubjectNamesSerializer.Meta):
        fields = [*SubjectNamesSerializer.Meta.fields, "kind", "watched", "overlapping_cameras"]

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        given = super().to_internal_value(data)
        return {name: value for name, value in given.items() if value is not None}


class NewSubjectSerializer(ViewRequestSerializer, SubjectChangeSerializer):
    case = CaseField(required=False, help_text="Without it, that of the footage or the search.")

    class Meta(SubjectChangeSerializer.Meta):
        fields = [*SubjectChangeSerializer.Meta.fields, "case"]


class SubjectListingSerializer(ChosenCaseSerializer):
    search = serializers.UUIDField(required=False, help_text="Those that its verdicts add to.")


class HandSightingSerializer(serializers.Serializer):
    """A box on a frame, a hit of any search, or a visit."""

    video = id_field(required=False)
    frame = serializers.IntegerField(required=False)
    box = BoxField(required=False, help_text="X,Y,W,H")
    hit = id_field(required=False)
    visit = id_field(required=False)
    note = serializers.CharField(required=False, allow_blank=True, max_length=NOTE_LENGTH)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        _require_one(attrs, "video", "hit", "visit")
        if ("box" in attrs) != ("video" in attrs):
            raise ValidationError({"box": ["A box goes with a video and a frame."]})
        return attrs


class SubjectSearchSerializer(serializers.Serializer):
    """With neither `after` nor `before`, the whole case is searched."""

    after = id_field(required=False, help_text="A sighting of the chronology: where next?")
    before = id_field(required=False, help_text="A sighting of the chronology: where from?")
    minutes = serializers.FloatField(default=10, min_value=0.1, max_value=MOST_MINUTES)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "after" in attrs and "before" in attrs:
            raise ValidationError({"after": ["Give after or before, not both."]})
        return attrs


class OfferedSearchesSerializer(serializers.Serializer):
    search = serializers.ListField(
        child=serializers.UUIDField(), min_length=1, max_length=MOST_CHOICES
    )


class MergeSerializer(serializers.Serializer):
    subject = serializers.UUIDField(help_text="The other one, which ends.")


class SplitSerializer(SubjectNamesSerializer):
    views = serializers.ListField(child=id_field(), required=False, max_length=MOST_CHOICES)
    hits = serializers.ListField(
        child=id_field(),
        required=False,
        help_text="Of the chronology. Without it, those that were confirmed with the views.",
    )

    class Meta(SubjectNamesSerializer.Meta):
        fields = [*SubjectNamesSerializer.Meta.fields, "views", "hits"]
