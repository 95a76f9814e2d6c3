"""Tells pages and programs whether anything is there to do their work."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.jobs import disk_space, heartbeat
from indexing.jobs.queues import QUEUES
from indexing.networks import store


class WorkersSerializer(serializers.Serializer):
    starting = serializers.BooleanField(help_text="The search engine is being compiled or loaded.")
    disk_full = serializers.BooleanField(help_text="Work waits until there is room.")
    models = serializers.CharField(help_text="Empty, or what is missing and how to mend it.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return {queue: serializers.BooleanField() for queue in QUEUES} | super().get_fields()


class WorkersView(APIView):
    @extend_schema(responses=WorkersSerializer)
    def get(self, request: Request) -> Response:
        """Whether each queue has a live worker. Without one, its jobs wait and are not lost."""
        alive = {queue: heartbeat.is_alive(queue) for queue in QUEUES}
        delays = {"starting": heartbeat.is_starting(), "disk_full": disk_space.is_disk_full()}
        return Response(alive | delays | {"models": store.missing()})
