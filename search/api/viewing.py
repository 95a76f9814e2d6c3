"""The REST API for the viewing log and its report."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.fields import TimeField, parsed, validated
from indexing.api.responses import binary
from indexing.cases import audit
from indexing.cases.access import cases_of, videos_of
from indexing.models import Case
from search.api.cameras import CameraField
from search.filters.ranges import DateFilter
from search.spreadsheets import csv_response
from search.viewing import report
from search.viewing.log import Played, record_viewing
from search.viewing.stretches import Attention, ReportStretch, stretches_of

MOST_STRETCHES = 1000
STATES = [each.value for each in Attention]


class PlayedSerializer(serializers.Serializer):
    stretches = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField(), min_length=3, max_length=3),
        help_text="Rows of the seconds of the first and last frame shown, and the speed.",
    )
    revision = serializers.IntegerField(
        required=False, min_value=0, help_text="The video's, when it was played."
    )

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        """A list's own limit is checked only after all its rows."""
        rows = data.get("stretches") if isinstance(data, dict) else None
        if isinstance(rows, list) and len(rows) > MOST_STRETCHES:
            raise serializers.ValidationError({"stretches": [f"Send at most {MOST_STRETCHES}."]})
        return super().to_internal_value(data)


class ViewingLogView(APIView):
    @extend_schema(request=PlayedSerializer, responses={204: None})
    def patch(self, request: Request, pk: int) -> Response:
        """Add to what you have played. It is safe to repeat. Backwards is a negative speed."""
        video = get_object_or_404(videos_of(request.user).select_related("case"), pk=pk)
        told = validated(PlayedSerializer, request.data)
        played = [Played(*row) for row in told["stretches"]]
        parsed(record_viewing, request.user, video, played, told.get("revision"))
        return Response(status=status.HTTP_204_NO_CONTENT)


class ReportFilterSerializer(serializers.Serializer):
    camera = CameraField()
    to = TimeField(end=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {"from": TimeField(help_text="Undated footage stays in.")}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        start, end = attrs.get("from"), attrs.get("to")
        if start and end and end.timestamp() <= start.timestamp():
            raise serializers.ValidationError({"to": ["The end must come after the start."]})
        return attrs


class StretchFilterSerializer(ReportFilterSerializer):
    state = serializers.ChoiceField(STATES, default="", allow_blank=True)


class FootageAmountSerializer(serializers.Serializer):
    seconds = serializers.FloatField()
    stills = serializers.IntegerField()


class ViewerSerializer(serializers.Serializer):
    name = serializers.CharField()
    speed = serializers.FloatField(help_text="Negative is backwards.")
    deleted = serializers.BooleanField(help_text="Their account has been.")


class ViewerTotalSerializer(ViewerSerializer):
    seconds = serializers.FloatField()


class CameraViewingSerializer(serializers.Serializer):
    camera = serializers.CharField()
    watched = FootageAmountSerializer()
    searched = FootageAmountSerializer(help_text="And not watched.")
    untouched = FootageAmountSerializer()
    viewers = ViewerTotalSerializer(many=True)
    unread_files = serializers.IntegerField(help_text="Untouched too, but of unknown length.")


class StretchEdgeSerializer(serializers.Serializer):
    time = TimeField()
    video = serializers.IntegerField(source="video.pk")
    name = serializers.CharField(source="video.name")
    seconds = serializers.FloatField(allow_null=True, help_text="In a video.")
    frame = serializers.IntegerField(allow_null=True, help_text="In a folder of stills.")


class ReportStretchSerializer(FootageAmountSerializer):
    camera = serializers.CharField()
    state = serializers.ChoiceField(STATES)
    start = StretchEdgeSerializer()
    end = StretchEdgeSerializer()
    files = serializers.IntegerField()
    viewers = ViewerSerializer(many=True)
    note = serializers.CharField()


class ViewingReportViewSet(viewsets.GenericViewSet):
    """What of a case's footage was watched, what was only searched, and what is untouched."""

    queryset = Case.objects.none()  # tells the schema the model
    lookup_value_regex = r"\d+"

    @extend_schema(
        parameters=[ReportFilterSerializer], responses=CameraViewingSerializer(many=True)
    )
    @action(detail=True, url_path="viewing", pagination_class=None)
    def totals(self, request: Request, pk: str) -> Response:
        """For each camera."""
        totals = report.totals_of(self._stretches(pk)[1])
        return Response(CameraViewingSerializer(totals, many=True).data)

    @extend_schema(
        parameters=[StretchFilterSerializer], responses=ReportStretchSerializer(many=True)
    )
    @action(detail=True, url_path="viewing/stretches")
    def stretches(self, request: Request, pk: str) -> Response:
        """By camera, and then by corrected time."""
        found: Any = self._stretches(pk, StretchFilterSerializer)[1]
        page = self.paginate_queryset(found)
        return self.get_paginated_response(ReportStretchSerializer(page, many=True).data)

    @extend_schema(parameters=[ReportFilterSerializer], responses=binary("text/csv"))
    @action(detail=True, url_path="viewing/csv")
    def csv(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The totals and then the stretches, as a spreadsheet."""
        case, stretches = self._stretches(pk)
        audit.record(request.user, "exported", case, "viewing report", stretches=len(stretches))
        rows = report.table_rows(stretches)
        return csv_response(f"case-{case.pk}-viewing.csv", report.COLUMNS, rows)

    def _stretches(
        self, pk: str, shape: type[ReportFilterSerializer] = ReportFilterSerializer
    ) -> tuple[Case, list[ReportStretch]]:
        case = get_object_or_404(cases_of(self.request.user), pk=pk)
        asked = validated(shape, self.request.query_params, {"zone": case.zone})
        found = stretches_of(
            case, asked.get("camera"), DateFilter(asked.get("from"), asked.get("to"))
        )
        return case, [each for each in found if asked.get("state", "") in ("", each.state)]
