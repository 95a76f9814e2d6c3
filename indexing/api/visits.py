"""The REST API for visits."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.cancellation import CancelAndRetry
from indexing.api.decoding import CARDS
from indexing.api.fields import validated
from indexing.api.responses import file_response, gives_jpeg
from indexing.api.video_serializers import VideoSerializer
from indexing.api.visit_serializers import VisitFilterSerializer, VisitSerializer, visits_by_id
from indexing.attributes.matching import PARTS
from indexing.cases import audit
from indexing.cases.access import videos_of, visits_of
from indexing.footage import cancellation
from indexing.footage.paths import in_zone
from indexing.footage.visit_pictures import view_crop, view_path
from indexing.footage.visits import clearly_in, require_attributes, require_visits
from indexing.models import Video, Visit, VisitIndex


class VisitViewSet(viewsets.GenericViewSet):
    """The people and vehicles in the footage of your cases."""

    queryset = Visit.objects.none()  # tells the schema the model
    serializer_class = VisitSerializer
    lookup_value_regex = "[0-9]{1,18}"

    def get_queryset(self) -> QuerySet[Visit]:
        return visits_of(self.request.user).select_related("video__case", "still")

    @extend_schema(parameters=[VisitFilterSerializer], responses=VisitSerializer(many=True))
    def list(self, request: Request) -> Response:
        """By video, and then as they appear. A `video` whose visits are not ready is a 409.

        `upper` and `lower` give those that clearly match, and so none from grey night footage.
        """
        context = self.get_serializer_context()
        wanted = validated(VisitFilterSerializer, request.query_params, context)
        indexes = self._indexes(wanted)
        visits = Visit.objects.filter(index__in=indexes)
        if kind := wanted.get("kind"):
            visits = visits.of_kind(kind)
        if (frame := wanted.get("frame")) is not None:
            visits = visits.during(frame, frame)
        visits = visits.order_by("index", "first_frame", "last_frame", "pk")
        # Ids first, as the rows are large and the page is small.
        ids: Any = visits.values_list("pk", flat=True)
        if zone := wanted.get("zone"):
            ids = in_zone(visits, zone)
        if frame is not None:
            in_view = {each.pk for each in visits.only("packed_steps") if each.box_on(frame)}
            ids = [pk for pk in ids if pk in in_view]
        if colours := {part: wanted[part] for part in PARTS if part in wanted}:
            require_attributes(indexes)
            clear = clearly_in(visits, colours)
            ids = [pk for pk in ids if pk in clear]
        shown = visits_by_id(self.paginate_queryset(ids) or [])
        rows = VisitSerializer(shown, many=True, context={**context, "frame": frame})
        return self.get_paginated_response(rows.data)

    def _indexes(self, wanted: dict[str, Any]) -> Any:
        videos = videos_of(self.request.user)
        if case := wanted.get("case"):
            videos = videos.filter(case=case)
        if "video" in wanted:
            return [require_visits(get_object_or_404(videos, pk=wanted["video"]))]
        return VisitIndex.objects.filter(video__in=videos, status=VisitIndex.Status.READY)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    @gives_jpeg
    @action(detail=True, url_path=r"views/(?P<number>[0-9]{1,3})")
    def view(self, request: Request, pk: str, number: str) -> HttpResponseBase:
        """One of its clearest views, with a small margin. The first is the clearest."""
        visit = self.get_object()
        if int(number) >= len(visit.views):
            raise NotFound(f"The visit has views 0 to {len(visit.views) - 1}.")
        audit.record_video(request.user, "viewed", visit.video)
        if not (path := view_path(visit.video, visit.views[int(number)])).exists():
            path = CARDS.run(request, lambda: view_crop(visit, int(number)))
        return file_response(request, path)


class VisitIndexingViewSet(CancelAndRetry):
    """The work of finding a video's people and vehicles."""

    queryset = Video.objects.none()
    serializer_class = VideoSerializer
    cancel_work = staticmethod(cancellation.cancel_visits)
    retry_work = staticmethod(cancellation.retry_visits)

    def get_queryset(self) -> QuerySet[Video]:
        return videos_of(self.request.user).with_forests().select_related("case")

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.get_serializer(self.get_object()).data)
