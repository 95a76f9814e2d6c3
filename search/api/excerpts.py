"""The REST API for saving a still or a clip."""

from collections.abc import Callable
from typing import cast

from django.contrib.auth.models import User
from django.http import HttpResponseBase
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.views import APIView

from indexing.api.decoding import CLIPS, FRAMES
from indexing.api.fields import validated
from indexing.api.responses import binary, file_response
from indexing.cases.access import videos_of
from indexing.footage.frames import NoSuchFrame
from search.rendering.excerpts import BadClip, Excerpt


class SavedStillSerializer(serializers.Serializer):
    frame = serializers.IntegerField()


class SavedClipSerializer(serializers.Serializer):
    first_frame = serializers.IntegerField()
    last_frame = serializers.IntegerField()


class SavedStillView(APIView):
    @extend_schema(request=SavedStillSerializer, responses=binary("image/png"))
    def post(self, request: Request, pk: int) -> HttpResponseBase:
        """One frame as a file, without loss and with nobody hidden. It is logged."""
        return _save(request, pk, SavedStillSerializer, Excerpt.still)


class SavedClipView(APIView):
    @extend_schema(request=SavedClipSerializer, responses=binary("video/mp4"))
    def post(self, request: Request, pk: int) -> HttpResponseBase:
        """Up to five minutes as a file, with nobody hidden. It is logged."""
        return _save(request, pk, SavedClipSerializer, Excerpt.clip)


def _save(
    request: Request, pk: int, shape: type[serializers.Serializer], choose: Callable[..., Excerpt]
) -> HttpResponseBase:
    videos = videos_of(request.user).select_related("case")
    video, asked = get_object_or_404(videos, pk=pk), validated(shape, request.data)
    try:
        excerpt = choose(video, **asked)
    except (NoSuchFrame, BadClip) as error:
        raise ValidationError({list(asked)[-1]: [str(error)]}) from error
    pool, content_type = (CLIPS, "video/mp4") if excerpt.is_clip else (FRAMES, "image/png")
    file = pool.run(request, excerpt.render)
    get_object_or_404(videos, pk=pk)  # it may have been deleted meanwhile, or the member removed
    excerpt.record(cast(User, request.user), file)
    response = file_response(request, file, content_type, "no-store")
    response["Content-Disposition"] = str(content_disposition_header(True, excerpt.file_name))
    return response
