"""The shapes in which the API gives footage."""

from datetime import datetime
from functools import cached_property
from typing import Any

from rest_framework import serializers

from indexing.api.clock_serializers import PictureClockSerializer
from indexing.api.fields import (
    RecordingTimeField,
    link,
    numbers,
)
from indexing.api.statuses import VIDEO_STATUSES, CancelledField, StatusField
from indexing.cases.access import may_delete
from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import editing
from indexing.footage.damage import DamageCheck
from indexing.footage.visits import progress_of
from indexing.models import (
    Forest,
    Still,
    TimeSource,
    Video,
)
from indexing.times.parsing import in_zone


class FootageTimeField(RecordingTimeField):
    """Writes a time of a video or a still in the zone of its case."""

    def get_attribute(self, instance: Video | Still) -> datetime | None:
        video = instance.video if isinstance(instance, Still) else instance
        return in_zone(super().get_attribute(instance), video.case.zone)


class TimeSourceField(serializers.ChoiceField):
    def __init__(self) -> None:
        super().__init__(TimeSource.choices, allow_blank=True, read_only=True)


class SuggestionSerializer(serializers.Serializer):
    frame = serializers.IntegerField(allow_null=True)
    box = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class DemoSerializer(SuggestionSerializer):
    video = serializers.IntegerField(allow_null=True)
    person = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="A box round the box's wearer."
    )


class ForestSerializer(serializers.ModelSerializer):
    status = StatusField(VIDEO_STATUSES)
    cancelled = CancelledField()
    progress = serializers.FloatField()

    class Meta:
        model = Forest
        fields = read_only_fields = [
            *("profile", "settings", "samples_per_second", "status", "progress", "error"),
            *("cancelled", "patch_count", "size"),
        ]


class VideoSerializer(serializers.ModelSerializer):
    """Wants videos from `Video.objects.with_forests()`, with their cases."""

    path = serializers.CharField(read_only=True, help_text="Its folder and name.")
    time_zone = serializers.CharField(source="case.time_zone", read_only=True)
    time_source = TimeSourceField()
    recorded = FootageTimeField(help_text="Of the first frame, by the recorder's clock.")
    recorded_in_file = FootageTimeField(read_only=True)
    corrected = FootageTimeField(read_only=True)
    picture_clock = PictureClockSerializer(source="clock", read_only=True, allow_null=True)
    clock_knots = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        source="knots",
        read_only=True,
        help_text="Rows of a second of video, the clock's seconds since `recorded`, and its rate.",
    )
    added = FootageTimeField(read_only=True, allow_null=False)
    status = StatusField(VIDEO_STATUSES, source="forest.status")
    cancelled = CancelledField("forest.status")
    lost = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        read_only=True,
        help_text="The start and end, in seconds, of each stretch that damage took.",
    )
    progress = serializers.FloatField(source="forest.progress", read_only=True)
    error = serializers.CharField(source="forest.error", read_only=True)
    samples_per_second = serializers.FloatField(source="forest.samples_per_second", read_only=True)
    warnings = serializers.ListField(
        child=serializers.CharField(), source="all_warnings", read_only=True
    )
    suggested_query = SuggestionSerializer(read_only=True, allow_null=True)
    forests = ForestSerializer(many=True, read_only=True)
    visits_status = StatusField(VIDEO_STATUSES, source="visits_state.status")
    visits_cancelled = CancelledField("visits_state.status")
    visits_incomplete = serializers.BooleanField(
        source="visits_state.has_gaps", read_only=True, help_text="A part failed. Retry mends it."
    )
    visits_progress = serializers.FloatField(source="visits_state.progress", read_only=True)
    visits_error = serializers.CharField(source="visits_state.error", read_only=True)
    visit_count = serializers.IntegerField(
        source="ready_visits.visit_count", read_only=True, allow_null=True
    )
    indexed = serializers.SerializerMethodField()
    outdated = serializers.SerializerMethodField(
        help_text="Searches use an index of an older format, until it has been rebuilt."
    )
    damage = serializers.SerializerMethodField(
        help_text="Which of its index files is damaged or missing, if any. `reindex` mends it."
    )
    camera_correction = serializers.SerializerMethodField(help_text="Its camera's, in seconds.")
    thumbnail = serializers.SerializerMethodField()
    page = serializers.SerializerMethodField()
    can_delete = serializers.SerializerMethodField()

    class Meta:
        model = Video
        read_only_fields = [
            *("id", "name", "kind", "duration", "frame_count", "width", "height", "size"),
            *("sha256", "case", "correction", "revision", "stated_frame_rate", "stated_aspect"),
            *("assumed_frame_rate", "assumed_square_pixels", "doubtful_shape", "folder"),
            *("parent", "archive_sha256", "unread_seconds"),
        ]
        fields = [
            *read_only_fields,
            *("camera", "recorded", "searchable", "status", "progress", "error", "warnings"),
            *("samples_per_second", "indexed", "suggested_query", "thumbnail", "page"),
            *("forests", "can_delete", "added", "cancelled", "lost", "outdated"),
            *("time_zone", "time_source", "recorded_in_file", "corrected"),
            *("picture_clock", "clock_knots"),
            *("visits_status", "visits_cancelled", "visits_progress", "visits_error"),
            "visits_incomplete",
            *("visit_count", "path", "damage", "camera_correction"),
        ]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.visits_state = progress_of(instance)
        return super().to_representation(instance)

    def update(self, instance: Video, validated_data: dict[str, Any]) -> Video:
        editing.edit_video(self.context["request"].user, instance, **validated_data)
        instance.case.refresh_from_db(fields=["camera_corrections"])
        return instance

    def get_indexed(self, video: Video) -> bool:
        return any(forest.status == Forest.Status.READY for forest in video.forests.all())

    def get_outdated(self, video: Video) -> bool:
        ready = (forest for forest in video.forests.all() if forest.status == Forest.Status.READY)
        return any(forest.format_version < FORMAT_VERSION for forest in ready)

    def get_damage(self, video: Video) -> str:
        return self._damage_check.of(video)

    @cached_property
    def _damage_check(self) -> DamageCheck:
        return DamageCheck()

    def get_camera_correction(self, video: Video) -> float:
        return video.case.camera_corrections.get(video.camera, 0)

    def get_thumbnail(self, video: Video) -> str | None:
        address = link(self, "api:video-thumbnail", video.pk) + video.cache_buster
        return address if video.width else None

    def get_page(self, video: Video) -> str:
        return link(self, "frontend:video", video.pk)

    def get_can_delete(self, video: Video) -> bool:
        return may_delete(self.context["request"].user, video)


class AddedVideoSerializer(VideoSerializer):
    duplicate = serializers.SerializerMethodField()
    sources = serializers.SerializerMethodField()
    skipped = serializers.SerializerMethodField()

    class Meta(VideoSerializer.Meta):
        fields = [*VideoSerializer.Meta.fields, "duplicate", "sources", "skipped"]

    def get_duplicate(self, video: Video) -> bool:
        """The same name and bytes were in this case already, so nothing was added."""
        return not any(is_new for _, is_new in self.context["arrival"].sources)

    def get_sources(self, video: Video) -> list[int]:
        """The id of this source, and of any others that came in the same zip."""
        return list(dict.fromkeys(each.pk for each, _ in self.context["arrival"].sources))

    def get_skipped(self, video: Video) -> list[str]:
        """The files in a zip that are not footage."""
        return self.context["arrival"].skipped


class PieceSerializer(serializers.Serializer):
    first_frame = serializers.IntegerField()
    start = serializers.FloatField()
    end = serializers.FloatField()
    url = serializers.URLField()


class StillSerializer(serializers.ModelSerializer):
    recorded = FootageTimeField(read_only=True)
    corrected = FootageTimeField(read_only=True)
    time_source = TimeSourceField()

    class Meta:
        model = Still
        fields = [
            *("frame", "name", "sha256", "width", "height", "error"),
            *("recorded", "corrected", "time_source"),
        ]


class TimelineSerializer(serializers.Serializer):
    times = serializers.ListField(child=serializers.FloatField())
    key_frames = serializers.ListField(
        child=serializers.IntegerField(), help_text="Those of the frames that are quickest to get."
    )
    gaps = serializers.ListField(
        child=numbers(), help_text="The start and end of each pause or hole between frames."
    )
    pieces = PieceSerializer(many=True)
    stills = StillSerializer(many=True)
