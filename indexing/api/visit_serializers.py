"""The shapes in which the API gives visits."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import ChosenCaseSerializer, id_field, link, numbers, parsed
from indexing.attributes.colour_names import COLOURS, parse_colour
from indexing.attributes.direction import DIRECTIONS
from indexing.attributes.matching import CLEAR_BAG, clear_colours, unpack_colours
from indexing.boxes import Box, parse_box
from indexing.media.limits import MAX_FRAMES
from indexing.models import Visit
from indexing.networks.kinds import Kind
from indexing.times.parsing import in_zone

GROUPS = ["person", "vehicle"]
KINDS = [kind.value for kind in Kind]
PATH_ROWS = 1000
PATH_ROWS_WITH_FRAME = 16  # a page asks on every paused frame


class ColourField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        return parsed(parse_colour, super().to_internal_value(data))


class VisitLooksSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(dict.fromkeys(GROUPS + KINDS)), required=False)
    upper = ColourField(
        required=False, help_text="The colour of a person's top or, with such a `kind`, a vehicle."
    )
    lower = ColourField(required=False, help_text="The colour of their trousers or skirt.")


class VisitFilterSerializer(VisitLooksSerializer, ChosenCaseSerializer):
    video = id_field(required=False)
    zone = serializers.CharField(
        required=False, help_text="X,Y,W,H, in which the middle of the box's lower edge ever is."
    )
    frame = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_FRAMES, help_text="Of `video`: those in view."
    )

    def validate_zone(self, text: str) -> Box:
        return parsed(parse_box, text)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "upper" in attrs or "lower" in attrs:
            attrs.setdefault("kind", "person")
        if "frame" in attrs and "video" not in attrs:
            raise serializers.ValidationError({"frame": ["Give the video that it is a frame of."]})
        return attrs


def _names(choices: Sequence[str], help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(choices), help_text=help_text)


class VisitAttributesSerializer(serializers.Serializer):
    has_colour = serializers.BooleanField(help_text="False in grey footage, as at night.")
    upper = _names(COLOURS, "The clear colours of a top or a vehicle.")
    lower = _names(COLOURS, "The clear colours of trousers or a skirt.")
    bag = serializers.BooleanField(help_text="Whether they seem to carry one.")
    directions = _names(DIRECTIONS, "In the picture, from start to end.")


class VisitSerializer(serializers.ModelSerializer):
    kind = serializers.ChoiceField(GROUPS, source="group")
    type = serializers.ChoiceField(KINDS, source="kind")
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    camera = serializers.CharField(source="video.camera")
    still = serializers.CharField(source="still.name", allow_null=True)
    width = serializers.SerializerMethodField(help_text="Of the picture.")
    height = serializers.SerializerMethodField()
    box = numbers()
    box_on_frame = serializers.SerializerMethodField(help_text="If a `frame` was asked for.")
    recorded = serializers.SerializerMethodField(help_text="Of `frame`, as corrected.")
    arrived = serializers.SerializerMethodField(help_text="At `start`, as corrected.")
    path = serializers.SerializerMethodField()
    views = serializers.SerializerMethodField()
    attributes = serializers.SerializerMethodField(help_text="Null until it is indexed again.")

    class Meta:
        model = Visit
        fields = read_only_fields = [
            *("id", "video", "source", "kind", "type", "frame", "time", "box", "box_on_frame"),
            *("first_frame", "last_frame", "start", "end", "recorded", "confidence", "path"),
            *("views", "camera", "still", "width", "height", "arrived", "attributes"),
        ]

    def get_box_on_frame(self, visit: Visit) -> list[float] | None:
        frame = self.context.get("frame")
        return None if frame is None else visit.box_on(frame)

    @extend_schema_field(serializers.DateTimeField(allow_null=True))
    def get_recorded(self, visit: Visit) -> datetime | None:
        return _on_clock(visit, visit.time)

    @extend_schema_field(serializers.DateTimeField(allow_null=True))
    def get_arrived(self, visit: Visit) -> datetime | None:
        return _on_clock(visit, visit.start)

    def get_width(self, visit: Visit) -> int:
        return (visit.still or visit.video).width or 0

    def get_height(self, visit: Visit) -> int:
        return (visit.still or visit.video).height or 0

    def get_path(self, visit: Visit) -> list[list[float]]:
        """Rows of a time and a box. Those of a long visit are thinned."""
        usual = PATH_ROWS if self.context.get("frame") is None else PATH_ROWS_WITH_FRAME
        return visit.path(self.context.get("path_rows", usual))

    @extend_schema_field(VisitAttributesSerializer(allow_null=True))
    def get_attributes(self, visit: Visit) -> dict[str, Any] | None:
        if visit.colours is None:
            return None
        ((upper, lower),) = unpack_colours([visit.colours])
        return {
            "has_colour": bool(upper.any()),
            "upper": clear_colours(upper),
            "lower": clear_colours(lower) if visit.group == "person" else [],
            "bag": visit.bag >= CLEAR_BAG,
            "directions": visit.directions.split(),
        }

    def get_views(self, visit: Visit) -> list[str]:
        """A picture of each of its clearest views."""
        return view_links(self, visit)


def visits_by_id(ids: Sequence[int]) -> list[Visit]:
    """In that order, with all that VisitSerializer reads. Any that has just gone is left out."""
    found = Visit.objects.select_related("still").prefetch_related("video__case").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _on_clock(visit: Visit, seconds: float) -> datetime | None:
    video, still = visit.video, visit.still
    moment = video.clock_time(seconds, still.recorded_in_file if still else None)
    return in_zone(moment, video.case.zone)


def view_links(serializer: serializers.Field, visit: Visit) -> list[str]:
    address = link(serializer, "api:visit-detail", visit.pk)
    return [f"{address}views/{number}/" for number in range(len(visit.views))]
