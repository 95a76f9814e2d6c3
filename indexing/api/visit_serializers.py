"""The shapes in which the API gives visits."""

from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import ChosenCaseSerializer, id_field, link, numbers, parsed
from indexing.boxes import Box, parse_box
from indexing.media.limits import MAX_FRAMES
from indexing.models import Visit
from indexing.networks.kinds import Kind
from indexing.times.parsing import in_zone

GROUPS = ["person", "vehicle"]
KINDS = [kind.value for kind in Kind]
PATH_ROWS = 1000
PATH_ROWS_WITH_FRAME = 16  # a page asks on every paused frame


class VisitFilterSerializer(ChosenCaseSerializer):
    video = id_field(required=False)
    kind = serializers.ChoiceField(list(dict.fromkeys(GROUPS + KINDS)), required=False)
    zone = serializers.CharField(
        required=False, help_text="X,Y,W,H, in which the middle of the box's lower edge ever is."
    )
    frame = serializers.IntegerField(
        required=False, min_value=0, max_value=MAX_FRAMES, help_text="Of `video`: those in view."
    )

    def validate_zone(self, text: str) -> Box:
        return parsed(parse_box, text)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if colours := [name for name in ("upper", "lower") if self.initial_data.get(name)]:
            message = "Visits cannot be filtered by colour."
            raise serializers.ValidationError({name: [message] for name in colours})
        if "frame" in attrs and "video" not in attrs:
            raise serializers.ValidationError({"frame": ["Give the video that it is a frame of."]})
        return attrs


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

    class Meta:
        model = Visit
        fields = read_only_fields = [
            *("id", "video", "source", "kind", "type", "frame", "time", "box", "box_on_frame"),
            *("first_frame", "last_frame", "start", "end", "recorded", "confidence", "path"),
            *("views", "camera", "still", "width", "height", "arrived"),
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
        return visit.path(PATH_ROWS if self.context.get("frame") is None else PATH_ROWS_WITH_FRAME)

    def get_views(self, visit: Visit) -> list[str]:
        """A picture of each of its clearest views."""
        return view_links(self, visit)


def _on_clock(visit: Visit, seconds: float) -> datetime | None:
    video, still = visit.video, visit.still
    moment = video.clock_time(seconds, still.recorded_in_file if still else None)
    return in_zone(moment, video.case.zone)


def view_links(serializer: serializers.Field, visit: Visit) -> list[str]:
    address = link(serializer, "api:visit-detail", visit.pk)
    return [f"{address}views/{number}/" for number in range(len(visit.views))]
