"""The REST API for correcting a video's frame rate and shape."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.fields import validated
from indexing.api.video_serializers import VideoSerializer
from indexing.cases.access import videos_of
from indexing.footage.corrections import correct_format

SLOWEST, FASTEST = 0.01, 1000  # frames a second
WIDEST = 8  # times its height, or as much taller


def _within(number: float, lowest: float, highest: float) -> float:
    if not lowest <= number <= highest:  # also refuses NaN
        raise serializers.ValidationError(f"Give a number from {lowest:g} to {highest:g}.")
    return number


class AspectField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        width, _, height = super().to_internal_value(data).replace("/", ":").partition(":")
        try:
            return _within(float(width) / float(height or 1), 1 / WIDEST, WIDEST)
        except (ValueError, ZeroDivisionError):
            raise serializers.ValidationError("Give a shape such as 16:9 or 1.78.") from None


class FormatSerializer(serializers.Serializer):
    """One that is left out stays as it is. Null goes back to what the file says."""

    frame_rate = serializers.FloatField(source="stated_frame_rate", required=False, allow_null=True)
    aspect = AspectField(
        source="stated_aspect",
        required=False,
        allow_null=True,
        help_text="The upright picture's width to its height, as 16:9 or 1.78.",
    )

    def validate_frame_rate(self, rate: float | None) -> float | None:
        return None if rate is None else _within(rate, SLOWEST, FASTEST)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError({"frame_rate": ["Give frame_rate, aspect or both."]})
        return attrs


class FormatView(APIView):
    @extend_schema(request=FormatSerializer, responses=VideoSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Say what the frame rate or shape really is. The video is indexed again."""
        videos = videos_of(request.user).with_forests().select_related("case")
        video = get_object_or_404(videos, pk=pk)
        stated = validated(FormatSerializer, request.data)
        if video.is_stills:
            raise serializers.ValidationError(
                {"detail": "Stills have no rate or shape to correct."}
            )
        correct_format(request.user, video, **stated)
        video = get_object_or_404(videos, pk=pk)
        return Response(VideoSerializer(video, context={"request": request}).data)
