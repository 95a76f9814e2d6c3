"""The REST API for tracks."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.cancellation import CancelAndRetry
from indexing.api.fields import validated
from indexing.api.responses import KEEP_AN_HOUR, file_response, gives_jpeg
from indexing.cases.access import videos_of, visits_of
from search.access import tracks_of
from search.api.track_requests import (
    DetectionsSerializer,
    ExtendSerializer,
    JoinSerializer,
    TrackRequestSerializer,
    read_upload,
)
from search.api.track_serializers import (
    CandidateSerializer,
    CutSerializer,
    TrackFilterSerializer,
    TrackSerializer,
    TrackSummarySerializer,
)
from search.models import Track
from search.tracks import additions, services
from search.tracks.candidates import candidates
from search.tracks.pictures import box_name, former_crop, step_crop, track_crop


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except additions.CannotAdd as error:
        raise ValidationError({field: [str(error)]}) from error


@extend_schema_view(retry=extend_schema(request=DetectionsSerializer))
class TrackViewSet(CancelAndRetry):
    """The people who have been followed in the videos of your cases."""

    queryset = Track.objects.none()  # tells the schema the model
    serializer_class = TrackSerializer
    lookup_value_regex = "[0-9a-f-]{36}"

    def get_queryset(self) -> QuerySet[Track]:
        return tracks_of(self.request.user)

    @extend_schema(parameters=[TrackFilterSerializer], responses=TrackSummarySerializer(many=True))
    def list(self, request: Request) -> Response:
        context, tracks = self.get_serializer_context(), self.get_queryset().defer("steps")
        wanted = validated(TrackFilterSerializer, request.query_params, context)
        if case := wanted.get("case"):
            tracks = tracks.filter(video__case=case)
        if video := wanted.get("video"):
            tracks = tracks.filter(video=get_object_or_404(videos_of(request.user), pk=video))
        rows = TrackSummarySerializer(self.paginate_queryset(tracks), many=True, context=context)
        return self.get_paginated_response(rows.data)

    @extend_schema(request=TrackRequestSerializer, responses={201: TrackSerializer})
    def create(self, request: Request) -> Response:
        """Follow someone forwards and backwards from a sighting, or from a box on a frame."""
        asked = TrackRequestSerializer(data=request.data, context=self.get_serializer_context())
        asked.is_valid(raise_exception=True)
        return Response(self.get_serializer(asked.save()).data, status.HTTP_201_CREATED)

    def retrieve(self, request: Request, pk: str) -> Response:
        track = self.get_object()
        track.log(request.user, "viewed")
        return Response(self.get_serializer(track).data)

    @extend_schema(request=CutSerializer, responses=TrackSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Keep only these frames and those between. Null takes back your own cut at that end."""
        track, asked = self.get_object(), CutSerializer(data=request.data, partial=True)
        asked.is_valid(raise_exception=True)
        if not asked.validated_data:
            raise ValidationError({"first_frame": ["Give first_frame, last_frame or both."]})
        services.cut_track(request.user, track, **asked.validated_data)
        return self.retrieve(request, pk)

    @extend_schema(responses={200: TrackSerializer})
    @action(["delete"], detail=True, url_path=r"cuts/(?P<cut>[0-9]{1,18})")
    def cut(self, request: Request, pk: str, cut: str) -> Response:
        """Remove one member's cut."""
        services.remove_cut(request.user, self.get_object(), int(cut))
        return self.retrieve(request, pk)

    @extend_schema(responses=CandidateSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def candidates(self, request: Request, pk: str) -> Response:
        """The few visits that begin or end near the track's ends, the nearest first."""
        found, context = candidates(self.get_object()), self.get_serializer_context()
        return Response(CandidateSerializer(found, many=True, context=context).data)

    @extend_schema(request=JoinSerializer)
    @action(["post"], detail=True)
    def join(self, request: Request, pk: str) -> Response:
        """Say that a visit, or another track of the same video, is the same person."""
        track, user = self.get_object(), request.user
        ((field, other),) = validated(JoinSerializer, request.data).items()
        with _blaming(field):
            if field == "visit":
                additions.join_visit(user, track, get_object_or_404(visits_of(user), pk=other))
            else:
                additions.join_track(user, track, get_object_or_404(tracks_of(user), pk=other))
        return self.retrieve(request, pk)

    @extend_schema(request=ExtendSerializer)
    @action(["post"], detail=True)
    def extend(self, request: Request, pk: str) -> Response:
        """Carry the track on by hand, with the visit under a box or else with that box alone."""
        track = self.get_object()
        place = validated(ExtendSerializer, request.data, {"video": track.video})
        with _blaming("frame"):
            additions.extend_track(request.user, track, **place)
        return self.retrieve(request, pk)

    @extend_schema(responses={200: TrackSerializer})
    @action(["delete"], detail=True, url_path=r"additions/(?P<addition>[0-9]{1,18})")
    def addition(self, request: Request, pk: str, addition: str) -> Response:
        """Undo one join, or one step by hand."""
        additions.remove_addition(request.user, self.get_object(), int(addition))
        return self.retrieve(request, pk)

    def destroy(self, request: Request, pk: str) -> Response:
        services.delete_track(request.user, self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    def retry_work(self, user: User, track: Track) -> bool:
        upload = validated(DetectionsSerializer, self.request.data).get("detections")
        return services.retry_track(user, track, read_upload(track, upload))

    @gives_jpeg
    @action(detail=True)
    def crop(self, request: Request, pk: str) -> HttpResponseBase:
        """The clearest view of the person, in what is kept. Until it is done, the starting box."""
        return file_response(request, track_crop(self.get_object()))

    @gives_jpeg
    @action(detail=True, url_path=r"crops/(?P<frame>[0-9]{1,9})")
    def step_crop(self, request: Request, pk: str, frame: str) -> HttpResponseBase:
        """The person's box on any frame of the track, with a small margin."""
        track = self.get_object()
        whole = track.whole
        steps, asked = whole[whole["frame"] == int(frame)], request.query_params.get("box", "")
        if asked not in map(box_name, steps) and (crop := former_crop(track, int(frame), asked)):
            return HttpResponse(crop, content_type="image/jpeg")
        if not len(steps):
            raise NotFound(f"The track has no box on frame {frame}.")
        return file_response(request, step_crop(track, steps[0]), caching=KEEP_AN_HOUR)
