"""The REST API for the clock in the picture: its crop, and a member's decisions about it."""

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.clock_serializers import DATE_ORDERS
from indexing.api.fields import parsed, validated
from indexing.api.responses import file_response, gives_jpeg
from indexing.api.video_serializers import VideoSerializer
from indexing.cases.access import videos_of
from indexing.footage.frames import frame_pixels
from indexing.media.pictures import encode_picture
from indexing.models import ClockJob
from indexing.storage import cached
from indexing.times.picture_clock import decide

CROP_SIDE = 720


class ClockChoiceSerializer(serializers.Serializer):
    """One that is left out stays as it is."""

    date_order = serializers.ChoiceField(DATE_ORDERS, required=False, allow_blank=True)
    keeps_times = serializers.BooleanField(
        required=False, allow_null=True, help_text="Prefer the file's time to the picture's."
    )


class PictureClockView(APIView):
    @gives_jpeg
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The clock, cut from the frame that `picture_clock` tells of."""
        jobs = ClockJob.objects.filter(video__in=videos_of(request.user)).exclude(verdict="")
        job = get_object_or_404(jobs.defer(*ClockJob.BULKY_FIELDS), video=pk)
        frame = job.finding["frame"]

        def draw() -> bytes:
            x, y, width, height = map(round, job.conversion.box(job.finding["box"]))
            pixels = frame_pixels(job.video, frame)[y : y + height, x : x + width]
            return encode_picture(pixels, "jpeg", CROP_SIDE)

        return file_response(request, cached(job.video.cache_folder / f"clock-{frame}.jpg", draw))

    @extend_schema(request=ClockChoiceSerializer, responses=VideoSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Say how the date in the picture is written, or which time to believe."""
        videos = videos_of(request.user).with_forests().select_related("case")
        video = get_object_or_404(videos, pk=pk)
        choices = validated(ClockChoiceSerializer, request.data)
        parsed(decide, request.user, video, **choices)
        video = get_object_or_404(videos, pk=pk)
        return Response(VideoSerializer(video, context={"request": request}).data)
