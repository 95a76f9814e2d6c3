"""The REST API for looking after a case: its log, its links, holding it and closing it."""

from typing import cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.cases import CaseViewSet
from indexing.api.fields import TimeField, validated
from indexing.api.responses import binary
from indexing.cases import audit
from indexing.cases.access import may_close, may_hold, memberships_of
from indexing.cases.holds import set_hold
from indexing.models import AuditEntry, Case
from search.access import searches_of
from search.api.deletion import ConsequencesSerializer
from search.api.share_serializers import CaseShareSerializer
from search.exhibits import links
from search.models import Share
from search.retention import case_log, consequences
from search.retention.closing import close_case
from search.spreadsheets import csv_response

NOT_ALLOWED = "Only an administrator may do this."


class LogFilterSerializer(serializers.Serializer):
    search = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="Words of the user or the subject."
    )
    action = serializers.CharField(default="", allow_blank=True, max_length=16)


class LogEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    time = TimeField(allow_null=False)
    username = serializers.CharField(help_text="Blank for the shell or a shared link.")
    action = serializers.CharField()
    subject = serializers.CharField()
    name = serializers.CharField(help_text="The present one, of a search or a subject.")
    summary = serializers.CharField(help_text="The details, as people read them.")
    details = serializers.DictField()


class ClosingSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The case's, as a guard against closing the wrong one.")


class CaseCustodyViewSet(CaseViewSet):
    """The cases that you are a member of."""

    @extend_schema(parameters=[LogFilterSerializer], responses=LogEntrySerializer(many=True))
    @action(detail=True)
    def log(self, request: Request, pk: str) -> Response:
        """Its audit log, newest first. It can still be read once the case is closed."""
        page = self.paginate_queryset(self._entries(pk)[1]) or []
        rows = LogEntrySerializer(case_log.describe(request.user, page), many=True)
        return self.get_paginated_response(rows.data)

    @extend_schema(parameters=[LogFilterSerializer], responses=binary("text/csv"))
    @action(detail=True, url_path="log/csv")
    def log_csv(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The same as a spreadsheet, oldest first."""
        case, entries = self._entries(pk)
        audit.record(request.user, "exported", case, "audit log", entries=entries.count())
        rows = case_log.table_rows(request.user, entries)
        return csv_response(f"case-{case.pk}-log.csv", case_log.COLUMNS, rows)

    @extend_schema(responses=CaseShareSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def shares(self, request: Request, pk: str) -> Response:
        """Its live links for people with no account."""
        current = Share.objects.current().of_case(self.get_object())
        shares = current.select_related("created_by", "search", "subject__case")
        live = [each for each in shares.prefetch_related("search__cases") if each.is_sealed]
        own = searches_of(request.user).filter(shares__in=current).values_list("pk", flat=True)
        context = self.get_serializer_context() | {"own_searches": set(own)}
        return Response(CaseShareSerializer(live, many=True, context=context).data)

    @extend_schema(responses={204: None})
    @action(detail=True, methods=["delete"], url_path=r"shares/(?P<share>\d+)")
    def share(self, request: Request, pk: str, share: str) -> Response:
        """Revoke a link."""
        shares = Share.objects.of_case(self.get_object())
        links.revoke_share(request.user, get_object_or_404(shares, pk=share))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None)
    @action(detail=True, methods=["post", "delete"])
    def hold(self, request: Request, pk: str) -> Response:
        """Put it on hold, which refuses all deletion, or lift the hold."""
        case = self.get_object()
        if not may_hold(request.user):
            raise PermissionDenied(NOT_ALLOWED)
        set_hold(cast(User, request.user), case, request.method == "POST")
        return self.retrieve(request) if case.on_hold else Response(status=204)

    @extend_schema(responses=ConsequencesSerializer)
    @action(detail=True)
    def closing(self, request: Request, pk: str) -> Response:
        """What closing it would take and leave."""
        told = consequences.of_case(request.user, self.get_object())
        return Response(ConsequencesSerializer(told).data)

    @extend_schema(request=ClosingSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def close(self, request: Request, pk: str) -> Response:
        """Erase all that it holds, but its members and its audit log."""
        case = self.get_object()
        if not may_close(request.user):
            raise PermissionDenied(NOT_ALLOWED)
        if validated(ClosingSerializer, request.data)["name"] != case.name.strip():
            raise ValidationError({"name": ["That is not the name of this case."]})
        close_case(cast(User, request.user), case)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _entries(self, pk: str) -> tuple[Case, QuerySet[AuditEntry]]:
        case = get_object_or_404(memberships_of(self.request.user), pk=pk)
        wanted = validated(LogFilterSerializer, self.request.query_params)
        return case, case_log.entries_of(case, **wanted)
