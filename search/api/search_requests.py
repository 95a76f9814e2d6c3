"""The shape in which the API takes a search."""

from typing import Any

from rest_framework import serializers

from indexing.api.fields import ChosenCaseSerializer, ProfileField, id_field, parsed
from indexing.boxes import parse_box
from indexing.times.parsing import check_zone
from search.api.refusals import refusing
from search.models import HIGHEST_LIMIT, SearchJob, Sought
from search.models.searches import SEARCH_NAME_LENGTH
from search.searches.creation import SearchRequest, create_search

MOST_CHOICES = 900  # of cases, cameras, videos or excluded ranges
DATES = ("from", "to", "exclude", "day_from", "day_to")


class BoxField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        return parsed(parse_box, data)


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, allow_null=True, help_text=help_text
    )


def _several(child: serializers.Field, help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=child, required=False, max_length=MOST_CHOICES, help_text=help_text
    )


class SearchNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=SEARCH_NAME_LENGTH, allow_blank=True)


class SearchListingSerializer(ChosenCaseSerializer):
    search = serializers.CharField(required=False, allow_blank=True, help_text="Part of a name.")


class SearchRequestSerializer(serializers.Serializer):
    """Whatever is in a case that is not the user's gets the same 404 as what does not exist."""

    name = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=SEARCH_NAME_LENGTH,
        help_text="Without it, the same query searched again keeps its name.",
    )
    image = serializers.FileField(required=False)
    video = id_field(required=False)
    frame = serializers.IntegerField(required=False)
    search = serializers.UUIDField(
        required=False, help_text="An earlier search, whose query is run with these filters."
    )
    repeat = serializers.UUIDField(
        required=False, help_text="An earlier search, to run again under its own filters."
    )
    refine = serializers.UUIDField(
        required=False, help_text="An earlier search, to run again with its verdicts."
    )
    hit = id_field(required=False, help_text="A hit, to be the query under its search's filters.")
    track = serializers.UUIDField(
        required=False, help_text="A track, whose person is sought in all but its own stretch."
    )
    visit = id_field(required=False, help_text="A visit, whose person or vehicle is sought.")
    box = BoxField(required=False, help_text="X,Y,W,H. Without it, the whole picture.")
    any_orientation = serializers.BooleanField(required=False, allow_null=True)
    profile = ProfileField(required=False)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=HIGHEST_LIMIT)
    case = _several(id_field(), "Without any, all of your cases.")
    camera = _several(serializers.CharField(allow_blank=True), "Only these cameras.")
    in_video = _several(id_field(), "Only these videos.")
    to = _text("ISO 8601.")
    exclude = _several(serializers.CharField(allow_blank=True), "TIME/TIME")
    time_zone = _text("For times with no offset. Needed only if the cases differ in theirs.")
    day_from = _text("HH:MM, in the zone of each video's case.")
    day_to = _text("HH:MM, which may be past midnight.")

    def get_fields(self) -> dict[str, serializers.Field]:
        asked_as = serializers.ChoiceField(
            Sought.choices,
            source="asked_as",
            required=False,
            help_text="With auto, the default, a whole person or vehicle is sought as such.",
        )
        return {**super().get_fields(), "from": _text("ISO 8601."), "as": asked_as}

    def validate_time_zone(self, name: str | None) -> str | None:
        return name and parsed(check_zone, name)

    def create(self, validated_data: dict[str, Any]) -> SearchJob:
        dates = {name: validated_data.pop(name, None) for name in DATES}
        asked = SearchRequest(**validated_data, dates=dates)
        with refusing():
            return create_search(self.context["request"].user, asked)
