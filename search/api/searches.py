"""The REST API for searches."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.cancellation import CancelAndRetry
from indexing.api.fields import validated
from indexing.api.responses import ASK_EACH_TIME, binary, file_response, gives_jpeg
from indexing.footage.visit_pictures import view_picture
from search import pictures
from search.access import searches_of
from search.api.coverage_serializers import SourceCoverageSerializer, StretchSerializer
from search.api.deletion import Deleting
from search.api.hit_judging import HitJudging
from search.api.hit_pictures import HIT, HitPictures
from search.api.search_requests import (
    SearchListingSerializer,
    SearchNameSerializer,
    SearchRequestSerializer,
)
from search.api.search_serializers import SearchResultSerializer, SearchSummarySerializer
from search.api.shares import Sharing
from search.coverage import record
from search.judgements.reviews import OUTCOMES, Reviews, count_verdicts, judgements_in
from search.models import SearchJob
from search.retention import consequences
from search.retention.deletion import delete_search
from search.searches.naming import rename_search


class SearchViewSet(HitPictures, HitJudging, CancelAndRetry, Sharing, Deleting):
    """The searches of your cases."""

    serializer_class = SearchResultSerializer
    delete_object = staticmethod(delete_search)
    consequences_of = staticmethod(consequences.of_search)
    lookup_value_regex = "[0-9a-f-]{36}"

    def get_queryset(self) -> QuerySet[SearchJob]:
        searches = searches_of(self.request.user)
        searches = searches.select_related("created_by", "video", "visit")
        return searches.defer("visit__packed_steps").prefetch_related("cases")

    @extend_schema(
        parameters=[SearchListingSerializer], responses=SearchSummarySerializer(many=True)
    )
    def list(self, request: Request) -> Response:
        context, searches = self.get_serializer_context(), self.get_queryset().filter(watching=None)
        asked = validated(SearchListingSerializer, request.query_params, context)
        if case := asked.get("case"):
            searches = searches.filter(cases=case)
        if part := asked.get("search"):
            searches = searches.filter(name__icontains=part)
        page = self.paginate_queryset(searches.values_list("pk", flat=True)) or []
        counted = searches.filter(pk__in=page).annotate(
            hit_count=Count("sightings"),
            likely_count=Count("sightings", filter=Q(sightings__strength="likely")),
        )
        listed: Any = [*counted.order_by("-created")]
        verdicts = count_verdicts(listed)
        for search in listed:
            counts = verdicts[search.pk]
            search.likely_count -= counts["rejected", "likely"]
            for name in OUTCOMES:
                setattr(search, f"{name}_count", counts[name, "likely"] + counts[name, "possible"])
        rows = SearchSummarySerializer(listed, many=True, context=context)
        return self.get_paginated_response(rows.data)

    @extend_schema(request=SearchRequestSerializer, responses={201: SearchResultSerializer})
    def create(self, request: Request) -> Response:
        """Queue a search. Its hits fill in while it runs."""
        asked = SearchRequestSerializer(data=request.data, context=self.get_serializer_context())
        asked.is_valid(raise_exception=True)
        search = self.get_queryset().get(pk=asked.save().pk)
        return Response(self.get_serializer(search).data, status.HTTP_201_CREATED)

    def retrieve(self, request: Request, pk: str) -> Response:
        search = self.get_object()
        search.log(request.user, "viewed")
        return Response(self.get_serializer(search).data)

    @extend_schema(request=SearchNameSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Name it. A blank name removes the name."""
        search = self.get_object()
        rename_search(request.user, search, validated(SearchNameSerializer, request.data)["name"])
        return Response(self.get_serializer(search).data)

    @extend_schema(responses=SourceCoverageSerializer(many=True))
    @action(detail=True)
    def sources(self, request: Request, pk: str) -> Response:
        """What the search did with each source of its cases. Gaps come first."""
        search = self.get_object()
        page = self.paginate_queryset(search.sources.all()) or []
        return self.get_paginated_response(record.describe_sources(search, page))

    @extend_schema(responses=StretchSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def timeline(self, request: Request, pk: str) -> Response:
        """When each camera has footage, by its present clock."""
        return Response(record.timeline_of(self.get_object()))

    @extend_schema(responses=binary("image/png"))
    @action(detail=True)
    def image(self, request: Request, pk: str) -> HttpResponseBase:
        """The whole picture that the box was drawn on."""
        return self._send_query(pictures.query_image, "image/png")

    @gives_jpeg
    @action(detail=True)
    def crop(self, request: Request, pk: str) -> HttpResponseBase:
        """What is inside the query's box."""
        return self._send_query(pictures.query_crop, "image/jpeg")

    @gives_jpeg
    @action(detail=True, url_path=HIT + r"/views/(?P<frame>[0-9]{1,9})")
    def hit_view(self, request: Request, pk: str, hit: str, frame: str) -> HttpResponseBase:
        """One of a visit's views. A shared link shows none, as they are of further frames."""
        sighting = self._hit(hit)
        judged = Reviews(judgements_in(sighting.search).filter(video=sighting.video_id))
        judged.on(sighting).show_on(sighting)
        for shown, *box in sighting.views:
            if shown == int(frame):
                return self._send(view_picture(sighting.video, {"frame": shown, "box": box}))
        raise NotFound(f"The hit has no view from frame {frame}.")

    @gives_jpeg
    @action(detail=True, url_path=r"views/(?P<frame>[0-9]{1,9})")
    def view(self, request: Request, pk: str, frame: str) -> HttpResponseBase:
        """One of the views of a tracked person that were searched with."""
        for view in self.get_object().views:
            if view["frame"] == int(frame):
                return self._send_query(partial(pictures.view_crop, view=view), "image/jpeg")
        raise NotFound(f"The search has no view from frame {frame}.")

    def _send_query(self, draw: Callable[[SearchJob], Path], content_type: str) -> HttpResponseBase:
        if not (search := self.get_object()).has_picture:
            raise NotFound(pictures.QUERY_DELETED)
        # A frame changes when its video's shape is corrected.
        caching = ASK_EACH_TIME if search.video_id else self.caching
        return file_response(self.request, draw(search), content_type, caching)
