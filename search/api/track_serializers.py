"""The shapes in which the API gives tracks."""

import math
from datetime import datetime
from typing import Any

import numpy as np
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import ChosenCaseSerializer, TimeField, id_field, link, numbers
from indexing.api.statuses import JOB_STATUSES, CancelledField, StatusField
from indexing.api.visit_serializers import GROUPS, view_links
from indexing.times.parsing import in_zone
from indexing.tracking.endings import Ending
from search.models import Addition, Cut, Track, TrackPart, extent_of
from search.tracks.candidates import SIDES, Candidate, candidates
from search.tracks.pictures import box_name
from search.tracks.views import confidence_of, place_of, strip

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
    confidence = serializers.FloatField(allow_null=True, help_text="Null if placed by hand.")
    url = serializers.URLField()


class AdditionSerializer(serializers.Serializer):
    """A member's claim, and not the tracker's, that these frames show the same person."""

    id = serializers.IntegerField(source="addition.pk")
    kind = serializers.ChoiceField(Addition.Kind.choices, source="addition.kind")
    author = serializers.CharField(source="addition.author_name")
    is_yours = serializers.SerializerMethodField()
    created = serializers.DateTimeField(source="addition.created")
    is_cut_off = serializers.SerializerMethodField(help_text="Cuts have left nothing of it.")
    first_frame = serializers.IntegerField(source="extent.first_frame")
    last_frame = serializers.IntegerField(source="extent.last_frame")
    start = serializers.FloatField(source="extent.start")
    end = serializers.FloatField(source="extent.end")

    def get_is_yours(self, part: TrackPart) -> bool:
        return bool(part.addition and part.addition.author_id == self.context["request"].user.pk)

    def get_is_cut_off(self, part: TrackPart) -> bool:
        return not len(part.kept)


class CandidateSerializer(serializers.Serializer):
    """A visit that begins or ends nearby. Nothing says that it is the same person."""

    visit = serializers.IntegerField(source="visit.pk")
    side = serializers.ChoiceField(SIDES)
    first_frame = serializers.IntegerField(source="visit.first_frame")
    last_frame = serializers.IntegerField(source="visit.last_frame")
    start = serializers.FloatField(source="visit.start")
    end = serializers.FloatField(source="visit.end")
    frame = serializers.IntegerField(source="visit.frame")
    box = serializers.ListField(child=serializers.FloatField(), source="visit.box")
    views = serializers.SerializerMethodField()

    def get_views(self, candidate: Candidate) -> list[str]:
        return view_links(self, candidate.visit)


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
    visit = serializers.IntegerField(source="visit_id", allow_null=True)
    kind = serializers.SerializerMethodField()
    unsure_seconds = serializers.FloatField()

    class Meta:
        model = Track
        fields = [
            *("id", "page", "status", "cancelled", "progress", "error", "created", "created_by"),
            *("case", "video", "source", "camera", "width", "height", "frame", "time", "box"),
            *("start", "end", "time_zone", "recorded", "recorder_time", "recorded_start"),
            *("recorded_end", "confidence", "detections", "needs_detections", "cut", "crop"),
            *("visit", "kind", "unsure_seconds", "addition_count"),
        ]

    @extend_schema_field(serializers.ChoiceField(GROUPS))
    def get_kind(self, track: Track) -> str:
        return track.kind or "person"

    def get_page(self, track: Track) -> str:
        return link(self, "frontend:track", track.pk)

    def get_crop(self, track: Track) -> str:
        # Its picture changes with the outcome and with a cut, and a page must not keep the old one.
        span = f"{track.start}-{track.end}-{track.addition_count}"
        return f"{link(self, 'api:track-crop', track.pk)}?span={span}"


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
    additions = serializers.SerializerMethodField()
    claimed = serializers.SerializerMethodField()
    candidates = serializers.SerializerMethodField()

    class Meta(TrackSummarySerializer.Meta):
        fields = [
            *TrackSummarySerializer.Meta.fields,
            *("before", "after", "before_text", "after_text"),
            *("whole", "steps", "unsure", "crops", "cuts", "additions", "claimed", "candidates"),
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
        return extent_of(track.whole) if track.parts else None

    def get_steps(self, track: Track) -> list[list[float | None]]:
        """Rows of a frame, a time, a box and a confidence, which is null if placed by hand."""
        steps = track.kept
        places = np.c_[steps["time"], steps["box"]].tolist()
        rows = zip(steps["frame"].tolist(), places, steps["confidence"].tolist(), strict=True)
        return [[frame, *place, None if math.isnan(sure) else sure] for frame, place, sure in rows]

    def get_unsure(self, track: Track) -> list[list[float]]:
        """The start and end, in seconds, of each stretch that is worth checking by eye."""
        return [list(stretch) for stretch in track.unsure]

    def get_claimed(self, track: Track) -> list[list[float]]:
        """The start and end, in seconds, of each stretch that rests on a member's word."""
        return [part.kept["time"][[0, -1]].tolist() for part in track.kept_parts if part.addition]

    @extend_schema_field(AdditionSerializer(many=True))
    def get_additions(self, track: Track) -> Any:
        return AdditionSerializer(track.parts[1:], many=True, context=self.context).data

    @extend_schema_field(CandidateSerializer(many=True))
    def get_candidates(self, track: Track) -> Any:
        return CandidateSerializer(candidates(track), many=True, context=self.context).data

    @extend_schema_field(CropSerializer(many=True))
    def get_crops(self, track: Track) -> list[dict[str, Any]]:
        address = link(self, "api:track-detail", track.pk)
        return [
            place_of(step)
            | {"confidence": confidence_of(step)}
            | {"url": f"{address}crops/{step['frame']}/?box={box_name(step)}"}
            for step in strip(track)
        ]
