"""The REST API for deleting, and for asking first what that would take."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.cases.access import videos_of
from search.retention import consequences


class ConsequencesSerializer(serializers.Serializer):
    refusal = serializers.CharField(help_text="Why it cannot be deleted now, or blank.")
    goes = serializers.ListField(child=serializers.CharField())
    stays = serializers.ListField(child=serializers.CharField())
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Of what goes.")


class Deleting(viewsets.GenericViewSet):
    """For whatever has these two services."""

    delete_object: Callable[[Any, Any], None]
    consequences_of: Callable[[Any, Any], consequences.Consequences]

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete it for everyone. `deletion/` says what goes with it."""
        self.delete_object(request.user, self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses=ConsequencesSerializer)
    @action(detail=True)
    def deletion(self, request: Request, pk: str) -> Response:
        """What deleting it would take and leave."""
        told = self.consequences_of(request.user, self.get_object())
        return Response(ConsequencesSerializer(told).data)


class VideoDeletionView(APIView):
    @extend_schema(responses=ConsequencesSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What deleting it would take and leave."""
        video = get_object_or_404(videos_of(request.user), pk=pk)
        return Response(ConsequencesSerializer(consequences.of_video(request.user, video)).data)
