"""The REST API for cases."""

from collections import defaultdict
from functools import cached_property
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.fields import parsed, validated
from indexing.api.video_requests import CorrectionSerializer
from indexing.cases import services
from indexing.cases.access import cases_of, videos_of
from indexing.models import CAMERA_LENGTH, Case
from indexing.times import corrections
from indexing.times.parsing import check_zone


class CaseSerializer(serializers.ModelSerializer):
    time_zone = serializers.CharField(required=False, help_text="Such as Europe/London, or London.")
    members: serializers.Field = serializers.SlugRelatedField("username", many=True, read_only=True)
    cameras = serializers.SerializerMethodField()
    camera_corrections = serializers.DictField(
        child=serializers.FloatField(), source="standing_corrections", read_only=True
    )

    class Meta:
        model = Case
        fields = ["id", "name", "time_zone", "members", "cameras", "camera_corrections", "on_hold"]
        read_only_fields = ["on_hold"]

    def validate_time_zone(self, name: str) -> str:
        return parsed(check_zone, name)

    def create(self, validated_data: dict[str, Any]) -> Case:
        return services.open_case(self.context["request"].user, **validated_data)

    def update(self, instance: Case, validated_data: dict[str, Any]) -> Case:
        services.change_case(self.context["request"].user, instance, **validated_data)
        return instance

    def get_cameras(self, case: Case) -> list[str]:
        return self._cameras[case.pk]

    @cached_property
    def _cameras(self) -> dict[int, list[str]]:
        """One query serves a whole list of cases."""
        videos = videos_of(self.context["request"].user).exclude(camera="").order_by("camera")
        cameras = defaultdict(list)
        for case, camera in videos.values_list("case", "camera").distinct():
            cameras[case].append(camera)
        return cameras


class MemberSerializer(serializers.Serializer):
    username = serializers.SlugRelatedField(
        "username",
        queryset=User.objects.filter(is_active=True),
        error_messages={"does_not_exist": "There is no user called “{value}”."},
    )


class CameraCorrectionSerializer(CorrectionSerializer):
    camera = serializers.CharField(max_length=CAMERA_LENGTH)


class CaseViewSet(
    mixins.CreateModelMixin,
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    viewsets.GenericViewSet,
):
    """The cases that you are a member of."""

    serializer_class = CaseSerializer
    http_method_names = ["get", "head", "post", "patch", "delete", "options"]
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Case]:
        members = Prefetch("members", User.objects.order_by("username"))
        return cases_of(self.request.user).prefetch_related(members)

    @extend_schema(request=MemberSerializer)
    @action(["post"], detail=True)
    def members(self, request: Request, pk: str) -> Response:
        """Let another user see and work on everything in the case."""
        case = self.get_object()
        member = validated(MemberSerializer, request.data)["username"]
        services.add_member(cast(User, request.user), case, member)
        return self.retrieve(request)

    @extend_schema(responses={204: None})
    @action(["delete"], detail=True, url_path=r"members/(?P<username>[\w.@+-]+)")
    def member(self, request: Request, pk: str, username: str) -> Response:
        case = self.get_object()
        member = get_object_or_404(case.members, username=username)
        parsed(services.remove_member, request.user, case, member)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=CameraCorrectionSerializer)
    @action(["post"], detail=True)
    def correct(self, request: Request, pk: str) -> Response:
        """Correct all of one camera's footage in the case, and what arrives from it later."""
        case = self.get_object()
        told = validated(CameraCorrectionSerializer, request.data, {"zone": case.zone})
        parsed(corrections.correct_camera, request.user, case, **told)
        return self.retrieve(request)
