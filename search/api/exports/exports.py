"""The REST API for exports."""

from pathlib import Path
from typing import cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.cancellation import CancelAndRetry
from indexing.api.fields import ChosenCaseSerializer, validated
from indexing.api.responses import binary, file_response
from search.access import exports_of
from search.api.exports.requests import (
    ApprovalSerializer,
    ExportEditsSerializer,
    ExportRequestSerializer,
    start_as_asked,
)
from search.api.exports.serializers import (
    ExportItemSerializer,
    ExportSerializer,
    ExportSummarySerializer,
)
from search.exhibits import exports
from search.models import Export


class ExportViewSet(CancelAndRetry):
    """The exhibits that are made, or being made, of your cases."""

    queryset = Export.objects.none()  # tells the schema the model
    serializer_class = ExportSerializer
    lookup_value_regex = "[0-9a-f-]{36}"
    retry_work = staticmethod(exports.retry_export)

    def get_queryset(self) -> QuerySet[Export]:
        return exports_of(self.request.user).select_related("created_by")

    @extend_schema(parameters=[ChosenCaseSerializer], responses=ExportSummarySerializer(many=True))
    def list(self, request: Request) -> Response:
        context, found = self.get_serializer_context(), self.get_queryset()
        if case := validated(ChosenCaseSerializer, request.query_params, context).get("case"):
            found = found.filter(cases=case)
        rows = ExportSummarySerializer(self.paginate_queryset(found), many=True, context=context)
        return self.get_paginated_response(rows.data)

    @extend_schema(request=ExportRequestSerializer, responses={201: ExportSerializer})
    def create(self, request: Request) -> Response:
        """Start an export of a subject, or of any sightings and tracks."""
        asked = validated(ExportRequestSerializer, request.data)
        export = start_as_asked(cast(User, request.user), **asked)
        return Response(self.get_serializer(export).data, status.HTTP_201_CREATED)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    def destroy(self, request: Request, pk: str) -> Response:
        exports.delete_export(cast(User, request.user), self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses=ExportItemSerializer)
    @action(detail=True, url_path=r"items/(?P<item>[0-9]{1,18})")
    def item(self, request: Request, pk: str, item: str) -> Response:
        """One stretch of footage, with whom it hides."""
        found = get_object_or_404(self.get_object().items, pk=item)
        return Response(ExportItemSerializer(found).data)

    @extend_schema(request=ExportEditsSerializer, responses=ExportItemSerializer)
    @item.mapping.patch
    def edit_item(self, request: Request, pk: str, item: str) -> Response:
        """Replace its edits, during the review."""
        found = get_object_or_404(self.get_object().items, pk=item)
        asked = validated(ExportEditsSerializer, request.data)
        try:
            exports.edit_redaction(cast(User, request.user), found, **asked)
        except ValueError as error:
            raise ValidationError({"edits": [str(error)]}) from error
        return Response(ExportItemSerializer(found).data)

    @extend_schema(request=ApprovalSerializer)
    @action(["post"], detail=True)
    def approve(self, request: Request, pk: str) -> Response:
        """End the review, and write the exhibit."""
        export = self.get_object()
        asked = validated(ApprovalSerializer, request.data)
        exports.approve_export(cast(User, request.user), export, **asked)
        return self.retrieve(request, pk)

    @extend_schema(responses=binary("application/zip"))
    @action(detail=True)
    def file(self, request: Request, pk: str) -> HttpResponseBase:
        export = self.get_object()
        response = zip_response(request, export, slugify(export.reference)[:60])
        export.log(request.user, "downloaded", sha256=export.sha256)
        return response

    @extend_schema(responses=binary("video/mp4"))
    @action(detail=True)
    def film(self, request: Request, pk: str) -> HttpResponseBase:
        """The zip's film.mp4."""
        export = self.get_object()
        response = _send(request, export, export.film_path, "video/mp4")
        export.log(request.user, "viewed")
        return response


def zip_response(request: Request, export: Export, stem: str) -> HttpResponseBase:
    response = _send(request, export, export.zip_path, "application/zip")
    name = f"exhibit-{stem or export.pk.hex[:8]}.zip"
    response["Content-Disposition"] = f'attachment; filename="{name}"'
    return response


def _send(request: Request, export: Export, path: Path, content_type: str) -> HttpResponseBase:
    if not export.is_written:
        raise exports.CannotExport(export.error or "The exhibit has not been written yet.")
    try:
        return file_response(request, path, content_type, "no-store")
    except FileNotFoundError:
        raise NotFound("The export has no such file.") from None
