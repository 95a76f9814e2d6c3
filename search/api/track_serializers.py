"""The shapes in which the API gives tracks."""

from datetime import datetime
from typing import Any

import numpy as np
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import ChosenCaseSerializer, TimeField, id_field, link, numbers
from indexing.api.statuses import JOB_STATUSES, CancelledField, StatusField
from indexing.times.parsing import in_zone
from indexing.tracking.endings import Ending
from search.models import Cut, Track
from search.tracks.views import place_of, strip, unsure

LAST_FRAME = 2**31 - 1
ENDING_NAMES = [ending.value for ending in Ending]


class TrackTimeField(TimeField):
    """Writes a time in the zone of the track's case."""

    def get_attribute(self, instance: Track) -> datetime | None:
        return in_zone(super().get_attribute(instance), instance.video.case.zone)


class TrackFilterSerializer(ChosenCaseSerializer):
    video = id_field(required=False)


class CutSerializer(serializers.Serializer):
    first_frame = serializers.IntegerField(min_value=0, max_value=LAST_FRAME, allow_null=True)
    last_frame = serializers.IntegerField(min_value=0, max_value=LAST_FRAME, allow_null=True)


class MembersCutSerializer(CutSerializer):
    id = serializers.IntegerField()
    author = serializers.CharField(source="author_name")
    is_yours = serializers.SerializerMethodField()

    def get_is_yours(self, cut: Cut) -> bool:
        return bool(cut.author_id == self.context["request"].user.pk)


class ExtentSerializer(serializers.Serializer):
    first_frame = serializers.IntegerField()
    last_frame = serializers.IntegerField()
    start = serializers.FloatField()
    end = serializers.FloatField()


class CropSerializer(serializers.Serializer):
    frame = serializers.IntegerField()
    time = serializers.FloatField()
    box = numbers()
    confidence = serializers.FloatField()
    url = serializers.URLField()


class TrackSummarySerializer(serializers.ModelSerializer):
    """Reads no steps."""

    status = StatusField(JOB_STATUSES)
    cancelled = CancelledField()
    page = serializers.SerializerMethodField()
    crop = serializers.SerializerMethodField()
    created = TrackTimeField(allow_null=False)
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    case = serializers.IntegerField(source="video.case_id")
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    camera = serializers.CharField(source="video.camera")
    width = serializers.IntegerField(source="video.width")
    height = serializers.IntegerField(source="video.height")
    box = numbers()
    time = serializers.FloatField()
    start = serializers.FloatField(allow_null=True)
    end = serializers.FloatField(allow_null=True)
    time_zone = serializers.CharField(source="video.case.time_zone")
    recorded = TrackTimeField(help_text="Of `frame`, as corrected.")
    recorder_time = TrackTimeField()
    recorded_start = TrackTimeField()
    recorded_end = TrackTimeField()
    detections = serializers.CharField(source="detections_name", help_text="The file's name.")
    cut = CutSerializer(source="*")

    class Meta:
        model = Track
        fields = [
            *("id", "page", "status", "cancelled", "progress", "error", "created", "created_by"),
            *("case", "video", "source", "camera", "width", "height", "frame", "time", "box"),
            *("start", "end", "time_zone", "recorded", "recorder_time", "recorded_start"),
            *("recorded_end", "confidence", "detections", "needs_detections", "cut", "crop"),
        ]

    def get_page(self, track: Track) -> str:
        return link(self, "frontend:track", track.pk)

    def get_crop(self, track: Track) -> str:
        # Its picture changes with the outcome and with a cut, and a page must not keep the old one.
        return f"{link(self, 'api:track-crop', track.pk)}?span={track.start}-{track.end}"


class TrackSerializer(TrackSummarySerializer):
    before = serializers.SerializerMethodField()
    after = serializers.SerializerMethodField()
    before_text = serializers.SerializerMethodField()
    after_text = serializers.SerializerMethodField()
    whole = serializers.SerializerMethodField()
    steps = serializers.SerializerMethodField()
    unsure = serializers.SerializerMethodField()
    crops = serializers.SerializerMethodField()
    cuts = MembersCutSerializer(many=True)

    class Meta(TrackSummarySerializer.Meta):
        fields = [
            *TrackSummarySerializer.Meta.fields,
            *("before", "after", "before_text", "after_text"),
            *("whole", "steps", "unsure", "crops", "cuts"),
        ]

    @extend_schema_field(serializers.ChoiceField(ENDING_NAMES, allow_null=True))
    def get_before(self, track: Track) -> Ending | None:
        return track.endings[0]

    @extend_schema_field(serializers.ChoiceField(ENDING_NAMES, allow_null=True))
    def get_after(self, track: Track) -> Ending | None:
        return track.endings[1]

    def get_before_text(self, track: Track) -> str:
        return ending.at_start if (ending := track.endings[0]) else ""

    def get_after_text(self, track: Track) -> str:
        return ending.at_end if (ending := track.endings[1]) else ""

    @extend_schema_field(ExtentSerializer(allow_null=True, help_text="Before any cut."))
    def get_whole(self, track: Track) -> dict[str, float] | None:
        if not len(track.whole):
            return None
        (first, start), (last, end) = track.whole[["frame", "time"]][[0, -1]].tolist()
        return {"first_frame": first, "last_frame": last, "start": start, "end": end}

    def get_steps(self, track: Track) -> list[list[float]]:
        """Rows of a frame, a time, a box and a confidence."""
        steps = track.kept
        rest = np.c_[steps["time"], steps["box"], steps["confidence"]].tolist()
        return [[frame, *row] for frame, row in zip(steps["frame"].tolist(), rest, strict=True)]

    def get_unsure(self, track: Track) -> list[list[float]]:
        """The start and end, in seconds, of each stretch that is worth checking by eye."""
        return [list(stretch) for stretch in unsure(track)]

    @extend_schema_field(CropSerializer(many=True))
    def get_crops(self, track: Track) -> list[dict[str, Any]]:
        address = link(self, "api:track-detail", track.pk)
        return [
            place_of(step)
            | {"confidence": float(step["confidence"])}
            | {"url": f"{address}crops/{step['frame']}/{track.video.cache_buster}"}
            for step in strip(track)
        ]
