"""The REST API for footage."""

from contextlib import nullcontext
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.cache import get_conditional_response
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, permissions, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import APIView

from indexing.api import video_requests, video_serializers
from indexing.api.cancellation import CancelAndRetry
from indexing.api.decoding import CARDS, FRAMES
from indexing.api.fields import parsed, validated
from indexing.api.pieces import piece_file
from indexing.api.responses import ASK_EACH_TIME, binary, file_response
from indexing.cases import audit
from indexing.cases.access import may_delete, videos_of
from indexing.cases.cameras import spellings
from indexing.footage import cancellation, deletion, folders, frames, library
from indexing.footage.damage import with_index_files
from indexing.footage.surveys import require_original
from indexing.footage.uploads import UploadError, finished_uploads
from indexing.media.pictures import encode_picture
from indexing.media.viewing import viewing_pieces
from indexing.models import Forest, Video
from indexing.times import corrections
from indexing.times.sidecars import read_sidecars

LONGEST_SEARCH = 300
SHOWS_FOOTAGE = ("frame", "timeline", "piece")


class MayDelete(permissions.IsAuthenticated):
    message = "Only the person who added this footage, or an administrator, may delete it."

    def has_object_permission(self, request: Request, view: APIView, obj: Video) -> bool:
        return request.method != "DELETE" or may_delete(request.user, obj)


@extend_schema_view(list=extend_schema(parameters=[video_requests.VideoFilterSerializer]))
class VideoViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    CancelAndRetry,
):
    """Footage: video files and folders of stills."""

    serializer_class = video_serializers.VideoSerializer
    permission_classes = [MayDelete]
    cancel_work = staticmethod(cancellation.cancel_indexing)
    retry_work = staticmethod(cancellation.retry_indexing)
    http_method_names = ["get", "head", "post", "patch", "delete", "options"]
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Video]:
        videos = videos_of(self.request.user)
        if self.action in (*SHOWS_FOOTAGE, "thumbnail"):
            return videos.select_related("case")
        videos = with_index_files(videos).prefetch_related("case")
        if self.action == "list":
            shape, context = video_requests.VideoFilterSerializer, self.get_serializer_context()
            wanted = validated(shape, self.request.query_params, context)
            if wanted.get("case"):
                videos = videos.filter(case=wanted["case"])
            if wanted["camera"]:
                videos = videos.filter(camera__in=spellings(videos, [wanted["camera"]]))
            for word in wanted["search"][:LONGEST_SEARCH].split()[:20]:
                videos = videos.filter(
                    Q(name__mentions=word) | Q(folder__mentions=word) | Q(camera__mentions=word)
                )
            if wanted["status"] == Forest.Status.FAILED:
                videos = videos.with_status(*cancellation.STOPPED)
            elif wanted["status"]:
                videos = videos.with_status(wanted["status"])
        return videos

    def get_object(self) -> Video:
        video = super().get_object()
        if self.action in SHOWS_FOOTAGE:
            audit.record_video(self.request.user, "viewed", video)
        return video

    def get_serializer(self, *args: Any, **kwargs: Any) -> BaseSerializer:
        if "data" in kwargs and args:  # an edit, whose times are typed in the case's zone
            kwargs["context"] = {**self.get_serializer_context(), "zone": args[0].case.zone}
        return super().get_serializer(*args, **kwargs)

    @extend_schema(
        request=video_requests.UploadSerializer,
        responses={201: video_serializers.AddedVideoSerializer},
    )
    def create(self, request: Request) -> Response:
        """Add a video, a folder of stills or a zip, and queue its indexing."""
        fields = validated(video_requests.UploadSerializer, request.data, {"request": request})
        user = cast(User, request.user)
        sent = [(file.name, file) for file in fields.pop("file")]
        name, ids = fields.pop("name"), fields.pop("upload")
        beside = [(file.name, file) for file in fields.pop("sidecar")]
        beside_ids = [each for each in fields.pop("sidecar_upload") if each not in ids]
        try:
            with (
                finished_uploads(user, ids) if ids else nullcontext(sent) as files,
                finished_uploads(user, beside_ids) if beside_ids else nullcontext(beside) as notes,
            ):
                details = library.Details(**fields, user=user, sidecars=read_sidecars(notes))
                arrival = folders.add_files(name, files, details)
        except (library.Refused, UploadError) as error:
            raise ValidationError({"upload" if ids else "file": [str(error)]}) from error
        added = video_serializers.AddedVideoSerializer(
            self.get_queryset().get(pk=arrival.sources[0][0].pk),
            context={"request": request, "arrival": arrival},
        )
        return Response(added.data, status.HTTP_201_CREATED)

    def perform_destroy(self, instance: Video) -> None:
        deletion.delete_video(instance, cast(User, self.request.user))

    @extend_schema(request=video_requests.CorrectionSerializer)
    @action(["post"], detail=True)
    def correct(self, request: Request, pk: str) -> Response:
        """Say that the recorder showed one time when it was really another."""
        video = self.get_object()
        times = validated(
            video_requests.CorrectionSerializer, request.data, {"zone": video.case.zone}
        )
        parsed(corrections.correct_video, request.user, video, **times)
        return self.retrieve(request)

    @extend_schema(request=video_requests.IndexingSerializer)
    @action(["post"], detail=True)
    def reindex(self, request: Request, pk: str) -> Response:
        """Train a new forest. A ready one stays searchable until the new one is whole."""
        video = self.get_object()
        forest = validated(video_requests.IndexingSerializer, request.data)
        library.index_again(cast(User, request.user), video, **forest)
        return self.retrieve(request)

    @extend_schema(
        parameters=[video_requests.PreviewSerializer],
        responses=binary("image/png", "image/jpeg"),
    )
    @action(detail=True, url_path=r"frames/(?P<number>\d+)")
    def frame(self, request: Request, pk: str, number: str) -> HttpResponseBase:
        """The frame as it was indexed, without loss, or a smaller preview of it."""
        video = self.get_object()
        size = validated(video_requests.PreviewSerializer, request.query_params).get("size")
        # Stepping through a video would fill a disk with frames, so only the browser keeps them.
        etag = f'"{video.sha256}-{video.width}x{video.height}-{number}-{size}"'
        response = get_conditional_response(request._request, etag=etag)

        def draw() -> bytes:
            pixels = frames.frame_pixels(video, int(number))
            return encode_picture(pixels, "jpeg" if size else "png", size)

        if response is None:
            try:
                content = FRAMES.run(request, draw)
            except frames.NoSuchFrame as error:
                raise NotFound(str(error)) from error
            response = HttpResponse(content, content_type="image/jpeg" if size else "image/png")
        response["ETag"], response["Cache-Control"] = etag, ASK_EACH_TIME
        return response

    @extend_schema(responses=binary("image/jpeg"))
    @action(detail=True)
    def thumbnail(self, request: Request, pk: str) -> HttpResponseBase:
        video = self.get_object()
        if not (path := frames.thumbnail_path(video)).exists():
            path = CARDS.run(request, lambda: frames.thumbnail(video))
        return file_response(request, path)

    @extend_schema(
        parameters=[video_requests.FrameRangeSerializer],
        responses=video_serializers.TimelineSerializer,
    )
    @action(detail=True)
    def timeline(self, request: Request, pk: str) -> Response:
        """The time of every frame, and the pieces in which a browser can play the video."""
        video = self.get_object()
        asked = validated(video_requests.FrameRangeSerializer, request.query_params)
        first, end = asked["first"], asked["first"] + asked["count"]
        if video.is_stills:
            listed = video.stills.filter(frame__gte=first, frame__lt=end).iterator()
            stills = video_serializers.StillSerializer(listed, many=True).data
            unused: dict[str, Any] = {"key_frames": [], "gaps": [], "pieces": []}
            return Response({"times": [0.0] * len(stills), "stills": stills, **unused})
        require_original(video)
        encoded = _wants_encoding(request) or video.forests.exclude(lost=[]).exists()
        survey = frames.survey_for_viewing(video, encoded)
        query = {"encoded": "true"} if encoded else {}
        if video.revision:
            query["revision"] = str(video.revision)
        pieces = [
            {
                "first_frame": piece.first_frame,
                "start": piece.start,
                "end": piece.end,
                "url": request.build_absolute_uri(
                    reverse("api:video-piece", args=[pk, number], query=query)
                ),
            }
            for number, piece in enumerate(viewing_pieces(survey))
        ]
        timing = frames.timing_of(video, range(first, end))
        return Response({**timing, "pieces": pieces, "stills": []})

    @extend_schema(parameters=[video_requests.ViewingSerializer], responses=binary("video/mp4"))
    @action(detail=True, url_path=r"pieces/(?P<number>\d+)")
    def piece(self, request: Request, pk: str, number: str) -> HttpResponseBase:
        """One piece of the timeline, as an MP4. Honours Range."""
        path = piece_file(request, self.get_object(), int(number), _wants_encoding(request))
        return file_response(request, path, "video/mp4")


def _wants_encoding(request: Request) -> bool:
    return validated(video_requests.ViewingSerializer, request.query_params)["encoded"]


class DecodePictureView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=video_requests.PictureSerializer, responses=binary("image/png"))
    def post(self, request: Request) -> HttpResponse:
        """The upright pixels that a search of this picture would use. Nothing is stored."""
        pixels = validated(video_requests.PictureSerializer, request.data)["image"]
        return HttpResponse(encode_picture(pixels, "png"), content_type="image/png")


class DemoView(APIView):
    @extend_schema(responses=video_serializers.DemoSerializer)
    def get(self, request: Request) -> Response:
        """A first search to try, or nulls if the demo is not loaded."""
        video = videos_of(request.user).filter(suggested_query__isnull=False).first()
        demo = dict.fromkeys(["video", "frame", "box", "person"])
        if video is not None:
            demo |= {"video": video.pk, **cast(dict[str, Any], video.suggested_query)}
        return Response(demo)
