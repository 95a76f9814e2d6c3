"""The REST API for verdicts and notes on a search's hits."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import APIException, NotFound
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.fields import validated
from search.api.hit_pictures import HIT
from search.api.hit_serializers import (
    HitSerializer,
    JudgedHitsSerializer,
    JudgementSerializer,
    SameVerdictSerializer,
    SeenSerializer,
)
from search.api.hits import describe_hits
from search.judgements.reviews import judgements_in, on_judged_frames
from search.judgements.services import judge, judge_many
from search.models import SearchJob, Sighting


class NotDone(APIException):
    status_code = status.HTTP_409_CONFLICT
    default_detail = "Only a search that is done can be judged or shared."


class HitJudging(viewsets.GenericViewSet):
    """The judgements of the hits of whichever search `get_object` gives."""

    @extend_schema(request=JudgementSerializer, responses=HitSerializer)
    @action(detail=True, methods=["patch"], url_path=HIT)
    def hit(self, request: Request, pk: str, hit: str) -> Response:
        """Give your own verdict, note or both."""
        search = self._done_search()
        sighting = get_object_or_404(search.sightings.select_related("video__case"), pk=hit)
        asked = JudgementSerializer(data=request.data, partial=True)
        asked.is_valid(raise_exception=True)
        judge(request.user, sighting, **asked.validated_data)
        return Response(self._describe(search, search.sightings.filter(pk=hit))[0])

    @extend_schema(
        operation_id="searches_hits_judge",
        request=SameVerdictSerializer,
        responses=HitSerializer(many=True),
    )
    @action(detail=True, methods=["patch"], pagination_class=None)
    def hits(self, request: Request, pk: str) -> Response:
        """Give your own verdict on several hits: on all of them or, after an error, on none."""
        search, asked = self._done_search(), validated(SameVerdictSerializer, request.data)
        ids = set(asked.pop("hits"))
        hits = search.sightings.filter(pk__in=ids)
        if missing := ids - set(hits.values_list("pk", flat=True)):
            raise NotFound(f"The search has no hit {min(missing)}.")
        judge_many(request.user, hits.select_related("video__case"), **asked)
        return Response(self._describe(search, hits))

    @extend_schema(parameters=[SeenSerializer], responses=JudgedHitsSerializer)
    @action(detail=True, pagination_class=None)
    def judgements(self, request: Request, pk: str) -> Response:
        """Its hits that have ever been judged, for a page that keeps up with colleagues."""
        search = self.get_object()
        judgements = judgements_in(search)
        changes = judgements.count()
        if changes == validated(SeenSerializer, request.query_params).get("changes"):
            return Response({"changes": changes, "hits": []})
        hits = self._describe(search, on_judged_frames(search.sightings.all(), judgements))
        return Response({"changes": changes, "hits": [hit for hit in hits if hit["changes"]]})

    def _describe(self, search: SearchJob, hits: QuerySet[Sighting]) -> Sequence[dict[str, Any]]:
        address = self.request.build_absolute_uri(reverse("api:search-detail", args=[search.pk]))
        return describe_hits(search, self.request.user, address, hits)

    def _done_search(self) -> SearchJob:
        if (search := self.get_object()).status != SearchJob.Status.DONE:
            raise NotDone
        return search
