"""The REST API for a camera's footage in corrected time, and the activity in it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.fields import RecordingTimeField, TimeField, id_field, numbers, validated
from indexing.cases.access import cases_of, videos_of
from indexing.footage.visits import progress_of
from indexing.models import CAMERA_LENGTH
from search.cameras.activity import activity_of, not_quiet
from search.cameras.files import files_of, footage_near, neighbours_of


class CameraField(serializers.CharField):
    def __init__(self) -> None:
        meaning = "Blank is the footage that names no camera."
        super().__init__(
            required=False, allow_blank=True, max_length=CAMERA_LENGTH, help_text=meaning
        )


class FootagePlaceSerializer(serializers.Serializer):
    video = serializers.IntegerField(source="video.pk")
    name = serializers.CharField(source="video.name")
    seconds = serializers.FloatField(help_text="From its first frame.")
    time = TimeField(allow_null=False)
    gap = serializers.FloatField(help_text="Seconds away. Negative if two files overlap.")


class NeighboursSerializer(serializers.Serializer):
    previous = FootagePlaceSerializer(allow_null=True, help_text="At its end.")
    next = FootagePlaceSerializer(allow_null=True, help_text="At its start.")


class NearbyFootageSerializer(NeighboursSerializer):
    at = FootagePlaceSerializer(allow_null=True, help_text="Null if nothing was recorded then.")


class NeighbourFilterSerializer(serializers.Serializer):
    active = serializers.BooleanField(default=False, help_text="Pass over files known to be quiet.")


class NeighboursView(APIView):
    @extend_schema(parameters=[NeighbourFilterSerializer], responses=NeighboursSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Its camera's videos before and after it. With no time or no camera, it has none."""
        video = get_object_or_404(videos_of(request.user).select_related("case"), pk=pk)
        is_active = validated(NeighbourFilterSerializer, request.query_params)["active"]
        found = neighbours_of(video, not_quiet) if is_active else neighbours_of(video)
        return Response(NeighboursSerializer(found).data)


class CameraMomentSerializer(serializers.Serializer):
    time = RecordingTimeField(required=True, allow_null=False, help_text="Corrected.")
    camera = CameraField()
    video = id_field(required=False, help_text="In place of `camera`: this one, then its camera.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("camera" in attrs) == ("video" in attrs):
            raise ValidationError({"camera": ["Give either a camera or a video."]})
        return attrs


class FootageAtView(APIView):
    @extend_schema(parameters=[CameraMomentSerializer], responses=NearbyFootageSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What a camera recorded at a time, and its nearest footage before and after."""
        case = get_object_or_404(cases_of(request.user), pk=pk)
        asked = validated(CameraMomentSerializer, request.query_params, {"zone": case.zone})
        video = get_object_or_404(case.videos, pk=asked["video"]) if "video" in asked else None
        if video is None:
            videos = files_of(case, asked["camera"])
        else:
            videos = files_of(case, video.camera) if video.camera else [video]
        return Response(NearbyFootageSerializer(footage_near(videos, asked["time"], video)).data)


class ActiveStretchSerializer(serializers.Serializer):
    start = serializers.FloatField()
    end = serializers.FloatField()
    people = serializers.IntegerField()
    vehicles = serializers.IntegerField()


class ActivitySerializer(serializers.Serializer):
    known = serializers.BooleanField(help_text="False until its visits are ready.")
    reason = serializers.SerializerMethodField(help_text="Why it is not known, or blank.")
    stretches = ActiveStretchSerializer(many=True)
    unknown = serializers.ListField(
        child=numbers(), help_text="The start and end of what was not looked at."
    )

    def get_reason(self, _activity: object) -> str:
        return self.context["reason"]


class ActivityView(APIView):
    @extend_schema(responses=ActivitySerializer)
    def get(self, request: Request, pk: int) -> Response:
        """When people or moving vehicles were in a video, in seconds from its first frame."""
        video = get_object_or_404(videos_of(request.user), pk=pk)
        if video.is_stills:
            raise ValidationError({"detail": "Stills have no stretches of activity."})
        activity, reason = activity_of([video])[video.pk], ""
        if not activity.known:
            cause = progress_of(videos_of(request.user).with_forests().get(pk=pk)).error
            reason = cause or "People and vehicles are still being looked for."
        return Response(ActivitySerializer(activity, context={"reason": reason}).data)
