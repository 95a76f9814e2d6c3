"""The REST API for searches."""

from pathlib import Path

from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from indexing.responses import KEEP_AN_HOUR, binary, file_response
from search import pictures
from search.models import SearchJob, Sighting
from search.serializers import SearchResultSerializer, SearchSummarySerializer
from search.starting import SearchRequestSerializer

HIT = r"hits/(?P<hit>\d+)"
gives_jpeg = extend_schema(responses=binary("image/jpeg"))


class SearchViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """Searches. The list holds your own, and any signed-in user who has an id can open it."""

    queryset = SearchJob.objects.none()  # tells the schema the model
    lookup_value_regex = "[0-9a-f-]{36}"

    def get_queryset(self) -> QuerySet[SearchJob]:
        searches = SearchJob.objects.select_related("created_by")
        if self.action == "list":
            likely = Q(sightings__strength=Sighting.Strength.LIKELY)
            return (
                searches.filter(created_by=self.request.user.pk)
                .defer("coverage")
                .annotate(
                    hit_count=Count("sightings"), likely_count=Count("sightings", filter=likely)
                )
                .order_by("-created")
            )
        hits = Sighting.objects.select_related("video", "still").defer("support")
        return searches.prefetch_related(Prefetch("sightings", hits))

    def get_serializer_class(self) -> type[BaseSerializer]:
        return SearchSummarySerializer if self.action == "list" else SearchResultSerializer

    @extend_schema(request=SearchRequestSerializer, responses={201: SearchResultSerializer})
    def create(self, request: Request) -> Response:
        """Queue a search. Its hits fill in while it runs."""
        asked = SearchRequestSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        search = asked.save(created_by=request.user)
        result = self.get_serializer(self.get_queryset().get(pk=search.pk))
        return Response(result.data, status.HTTP_201_CREATED)

    @extend_schema(responses=binary("image/png"))
    @action(detail=True)
    def image(self, request: Request, pk: str) -> HttpResponseBase:
        """The whole picture that the box was drawn on."""
        return self._send(pictures.query_image(_search_with_picture(pk)), "image/png")

    @gives_jpeg
    @action(detail=True)
    def crop(self, request: Request, pk: str) -> HttpResponseBase:
        """What is inside the query's box."""
        return self._send(pictures.query_crop(_search_with_picture(pk)))

    @gives_jpeg
    @action(detail=True, url_path=f"{HIT}/crop")
    def hit_crop(self, request: Request, pk: str, hit: str) -> HttpResponseBase:
        """The hit's box, with a small margin."""
        return self._send(pictures.sighting_crop(_sighting(pk, hit)))

    @gives_jpeg
    @action(detail=True, url_path=f"{HIT}/picture")
    def hit_picture(self, request: Request, pk: str, hit: str) -> HttpResponseBase:
        """The hit's whole frame."""
        return self._send(pictures.sighting_picture(_sighting(pk, hit)))

    @gives_jpeg
    @action(detail=True, url_path=f"{HIT}/heat-map")
    def hit_heat_map(self, request: Request, pk: str, hit: str) -> HttpResponseBase:
        """The hit's whole frame, darkened, with the patches that voted from blue to red."""
        return self._send(pictures.sighting_heat_map(_sighting(pk, hit)))

    def _send(self, path: Path, content_type: str = "image/jpeg") -> HttpResponseBase:
        return file_response(self.request, path, content_type, KEEP_AN_HOUR)


def _search_with_picture(pk: str) -> SearchJob:
    search = get_object_or_404(SearchJob.objects.select_related("video").defer("coverage"), pk=pk)
    if not search.has_picture:
        raise NotFound("The video that this query was drawn on has been deleted.")
    return search


def _sighting(search: str, pk: str) -> Sighting:
    return get_object_or_404(Sighting.objects.select_related("video"), search=search, pk=pk)
