"""The REST API for keeping zones, and asking who passed through one."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.utils.text import slugify
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.fields import validated
from indexing.api.responses import binary
from indexing.api.visit_serializers import visits_by_id
from search.access import zones_of
from search.api.deletion import Deleting
from search.api.refusals import refusing
from search.api.zones.serializers import (
    PassFilterSerializer,
    PassPageSerializer,
    ZoneDrawingSerializer,
    ZoneListingSerializer,
    ZoneSerializer,
)
from search.models import Zone
from search.retention import consequences
from search.spreadsheets import csv_response
from search.zones import services
from search.zones.listing import PassList, list_passes
from search.zones.table import COLUMNS, table_rows

PAGING = [OpenApiParameter(name, int) for name in ("page", "page_size")]
PATH_ROWS = 200


class ZoneViewSet(Deleting):
    """Areas and lines on the cameras of your cases."""

    queryset = Zone.objects.none()
    serializer_class = ZoneSerializer
    delete_object = staticmethod(services.delete_zone)
    consequences_of = staticmethod(consequences.of_zone)
    lookup_value_regex = "[0-9a-f-]{36}"

    def get_queryset(self) -> QuerySet[Zone]:
        return zones_of(self.request.user)

    @extend_schema(parameters=[ZoneListingSerializer], responses=ZoneSerializer(many=True))
    def list(self, request: Request) -> Response:
        asked = validated(ZoneListingSerializer, request.query_params, {"request": request})
        zones = self.get_queryset()
        if case := asked.get("case"):
            zones = zones.filter(video__case=case)
        if video := asked.get("video"):
            zones = zones.filter(video__in=services.same_camera(video))
        page = self.paginate_queryset(zones)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=ZoneDrawingSerializer, responses={201: ZoneSerializer})
    def create(self, request: Request) -> Response:
        """Keep one on the camera of `video`, for all the case's members."""
        asked = validated(ZoneDrawingSerializer, request.data, {"request": request})
        with refusing():
            zone = services.create_zone(cast(User, request.user), **asked)
        return Response(self.get_serializer(zone).data, status.HTTP_201_CREATED)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=ZoneDrawingSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Rename it, or redraw it on any footage of its camera."""
        zone = self.get_object()
        asked = ZoneDrawingSerializer(data=request.data, partial=True, context={"request": request})
        asked.is_valid(raise_exception=True)
        try:
            with refusing():
                zone = services.edit_zone(cast(User, request.user), zone, **asked.validated_data)
        except Zone.DoesNotExist:  # a colleague has just deleted it
            raise Http404 from None
        return Response(self.get_serializer(zone).data)

    @extend_schema(parameters=[PassFilterSerializer, *PAGING], responses=PassPageSerializer)
    @action(detail=True)
    def passes(self, request: Request, pk: str) -> Response:
        """Each stay in an area or crossing of a line, by corrected time, with the undated last."""
        passes = self._passes()
        passes.zone.log(request.user, "viewed", name=passes.zone.name)
        places = self.paginate_queryset(cast(Any, range(len(passes.rows))))
        rows = [*passes.described(passes.rows[places])]
        found = {visit.pk: visit for visit in visits_by_id([row["visit"] for row in rows])}
        shown = [row | {"visit": found[row["visit"]]} for row in rows if row["visit"] in found]
        page = self.get_paginated_response(shown).data
        page |= {"ways": passes.ways, "coverage": passes.coverage}
        context = {"request": request, "path_rows": PATH_ROWS}
        return Response(PassPageSerializer(page, context=context).data)

    @extend_schema(parameters=[PassFilterSerializer], responses=binary("text/csv"))
    @action(detail=True, url_path="passes/csv")
    def passes_csv(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The same as a spreadsheet, after a row for each source that needs a note."""
        passes = self._passes()
        zone = passes.zone
        zone.log(request.user, "exported", name=zone.name, passes=len(passes.rows))
        return csv_response(f"zone-{slugify(zone.name)}.csv", COLUMNS, table_rows(passes))

    def _passes(self) -> PassList:
        zone = self.get_object()
        context = {"zone": zone.video.case.zone}
        return list_passes(
            zone, **validated(PassFilterSerializer, self.request.query_params, context)
        )
