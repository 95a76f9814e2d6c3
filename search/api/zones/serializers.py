"""The shapes in which the API takes and gives zones, and who passed through them."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from indexing.api.fields import ChosenCaseSerializer, TimeField, id_field, link
from indexing.api.visit_serializers import GROUPS, KINDS, VisitSerializer
from indexing.cases.access import videos_of
from indexing.media.limits import MAX_FRAMES
from indexing.models import Video
from search.api.refusals import refusing
from search.filters.scope import read_dates
from search.models import ZONE_NAME_LENGTH, Zone
from search.zones.listing import WAYS
from search.zones.services import MOST_CORNERS

LOOKED_AT = ["all", "part", "none"]


class PointsField(serializers.ListField):
    """Pairs of numbers. A form gives them as text: "10,20 30,40"."""

    def __init__(self, **options: Any) -> None:
        pair = serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2)
        super().__init__(child=pair, min_length=2, max_length=MOST_CORNERS, **options)

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, list) and len(data) == 1 and isinstance(data[0], str):
            data = data[0]
        if isinstance(data, str):
            data = [pair.split(",") for pair in data.split(maxsplit=MOST_CORNERS)]
        return super().to_internal_value(data[: MOST_CORNERS + 1] if type(data) is list else data)


class ChosenVideoSerializer(serializers.Serializer):
    def validate_video(self, pk: int) -> Video:
        return get_object_or_404(videos_of(self.context["request"].user), pk=pk)


class ZoneListingSerializer(ChosenCaseSerializer, ChosenVideoSerializer):
    video = id_field(required=False, help_text="Only the zones of its camera.")


class ZoneDrawingSerializer(ChosenVideoSerializer):
    name = serializers.CharField(max_length=ZONE_NAME_LENGTH)
    video = id_field(help_text="Any footage of the camera.")
    frame = serializers.IntegerField(min_value=0, max_value=MAX_FRAMES, default=0)
    points = PointsField(help_text="x and y on that frame: a line's ends, or an area's corners.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.keys() & {"video", "frame"} and "points" not in attrs:
            raise serializers.ValidationError({"points": ["Give where it lies on that frame."]})
        return attrs


class ZoneSerializer(serializers.ModelSerializer):
    case = serializers.IntegerField(source="video.case_id")
    camera = serializers.CharField(source="video.camera", help_text="If blank, it is on `video`.")
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    shape = serializers.ChoiceField(Zone.Shape.choices)
    points = serializers.SerializerMethodField()
    size = serializers.ListField(child=serializers.IntegerField(), help_text="Of its frame.")
    created_by = serializers.CharField(source="created_by.username", default="")
    page = serializers.SerializerMethodField()

    class Meta:
        model = Zone
        fields = read_only_fields = [
            *("id", "name", "case", "camera", "video", "source", "frame", "shape", "points"),
            *("size", "created_by", "page"),
        ]

    def get_points(self, zone: Zone) -> list[list[float]]:
        return list(zone.points.tolist())

    def get_page(self, zone: Zone) -> str:
        return link(self, "frontend:zone", zone.pk)


class PassFilterSerializer(serializers.Serializer):
    to = serializers.CharField(required=False, allow_blank=True, help_text="ISO 8601.")
    day_from = serializers.CharField(required=False, allow_blank=True, help_text="HH:MM")
    day_to = serializers.CharField(required=False, allow_blank=True, help_text="HH:MM")
    kind = serializers.ChoiceField(list(dict.fromkeys(GROUPS + KINDS)), required=False)
    came_from = serializers.ChoiceField(WAYS, required=False)
    went_to = serializers.ChoiceField(WAYS, required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        start = serializers.CharField(required=False, allow_blank=True, help_text="ISO 8601.")
        return {"from": start, **super().get_fields()}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        typed = {name: attrs.pop(name, None) for name in ("from", "to", "day_from", "day_to")}
        with refusing():
            return attrs | {"dates": read_dates(typed, self.context["zone"])}


class WayCountSerializer(serializers.Serializer):
    came_from = serializers.ChoiceField(WAYS)
    went_to = serializers.ChoiceField(WAYS)
    count = serializers.IntegerField()


class ZonePassSerializer(serializers.Serializer):
    visit = VisitSerializer()
    frame = serializers.IntegerField(help_text="The first after they came in or crossed.")
    box = serializers.SerializerMethodField(help_text="On that frame.")
    start = serializers.FloatField(help_text="In seconds of the video.")
    end = serializers.FloatField()
    recorded_start = TimeField(help_text="As corrected.")
    recorded_end = TimeField()
    seconds = serializers.FloatField(allow_null=True, help_text="Null for a line or a still.")
    came_from = serializers.ChoiceField(WAYS, help_text="A side, or inside if first seen there.")
    went_to = serializers.ChoiceField(WAYS)

    def get_box(self, row: dict[str, Any]) -> list[float] | None:
        return row["visit"].box_on(row["frame"])


class ZoneNoteSerializer(serializers.Serializer):
    video = serializers.IntegerField()
    source = serializers.CharField()  # type: ignore[assignment]
    looked_at = serializers.ChoiceField(LOOKED_AT)
    reason = serializers.CharField()


class ZoneCoverageSerializer(serializers.Serializer):
    sources = serializers.IntegerField(help_text="Of the camera, within the dates.")
    complete = serializers.BooleanField(help_text="Only then does an empty list mean nobody.")
    waiting = serializers.BooleanField(help_text="Some are still being indexed.")
    seconds = serializers.FloatField(help_text="That were looked at.")
    stills = serializers.IntegerField()
    without_camera = serializers.IntegerField(help_text="The case's sources with no camera name.")
    notes = ZoneNoteSerializer(many=True)


class PassPageSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = ZonePassSerializer(many=True)
    ways = WayCountSerializer(many=True, help_text="Whichever way was asked for.")
    coverage = ZoneCoverageSerializer()
