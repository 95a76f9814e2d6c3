"""The REST API for each camera's footage by day."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.fields import TimeField, numbers, parsed, validated
from indexing.cases.access import cases_of
from indexing.times.parsing import parse_time
from search.api.cameras import CameraField
from search.cameras.days import Calendar, camera_days, cameras_of
from search.cameras.files import files_of


class RecordedDaySerializer(serializers.Serializer):
    day = serializers.DateField()
    cameras = serializers.IntegerField(help_text="How many have footage on it.")
    seconds = serializers.FloatField()


class UnplacedSourceSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="video.pk")
    name = serializers.CharField(source="video.name")
    camera = serializers.CharField(source="video.camera")
    reason = serializers.CharField()


class CalendarSerializer(serializers.Serializer):
    days = RecordedDaySerializer(many=True)
    cameras = serializers.ListField(child=serializers.CharField())
    unplaced = UnplacedSourceSerializer(many=True, help_text="Footage that is on no day.")


class CalendarView(APIView):
    @extend_schema(responses=CalendarSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The days on which the case has footage, in its zone."""
        case = get_object_or_404(cases_of(request.user), pk=pk)
        found = Calendar(case, files_of(case))
        answer = {"days": found.days, "cameras": cameras_of(case), "unplaced": found.unplaced}
        return Response(CalendarSerializer(answer).data)


class ActivePeriodSerializer(serializers.Serializer):
    start = serializers.FloatField()
    first = serializers.FloatField(help_text="Its first moment with anyone in view.")
    people = serializers.IntegerField()
    vehicles = serializers.IntegerField()


class StillPeriodSerializer(serializers.Serializer):
    first = serializers.FloatField(help_text="When its first still was taken.")
    video = serializers.IntegerField()
    frame = serializers.IntegerField()
    count = serializers.IntegerField()


class CameraDaySerializer(serializers.Serializer):
    """Times within the day are seconds from its `start`. A period is ten minutes."""

    camera = serializers.CharField()
    day = serializers.DateField()
    start = TimeField(allow_null=False)
    end = TimeField(allow_null=False)
    seconds = serializers.FloatField(help_text="How much of it was recorded.")
    recorded = serializers.ListField(child=numbers())
    unknown = serializers.ListField(child=numbers(), help_text="Recorded, but with no visits yet.")
    people = serializers.IntegerField()
    vehicles = serializers.IntegerField()
    activity = ActivePeriodSerializer(many=True)
    stills = StillPeriodSerializer(many=True, source="still_periods")


class DayFilterSerializer(serializers.Serializer):
    day = serializers.DateField(required=False)
    camera = CameraField()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError({"day": ["Give a day, a camera or both."]})
        if "day" in attrs:
            parsed(parse_time, attrs["day"].isoformat(), self.context["zone"])  # checks its year
        return attrs


class DaysView(APIView):
    @extend_schema(parameters=[DayFilterSerializer], responses=CameraDaySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Recorded time and activity: of every camera on one day, or of one camera on every day."""
        case = get_object_or_404(cases_of(request.user), pk=pk)
        asked = validated(DayFilterSerializer, request.query_params, {"zone": case.zone})
        days = camera_days(case, asked.get("day"), asked.get("camera"))
        return Response(CameraDaySerializer(days, many=True).data)
