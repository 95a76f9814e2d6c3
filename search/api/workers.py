"""Tells pages and programs whether anything is there to do their work."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.jobs import disk_space, heartbeat
from indexing.models import IndexJob
from search.models import SearchJob, Track


class WorkersSerializer(serializers.Serializer):
    indexing = serializers.BooleanField()
    search = serializers.BooleanField()
    tracking = serializers.BooleanField()
    starting = serializers.BooleanField(help_text="The search engine is being compiled or loaded.")
    disk_full = serializers.BooleanField(help_text="Work waits until there is room.")


class WorkersView(APIView):
    @extend_schema(responses=WorkersSerializer)
    def get(self, request: Request) -> Response:
        """Whether each queue has a live worker. Without one, its jobs wait and are not lost."""
        alive = {job.queue: heartbeat.is_alive(job.queue) for job in (IndexJob, SearchJob, Track)}
        delays = {"starting": heartbeat.is_starting(), "disk_full": disk_space.is_disk_full()}
        return Response(alive | delays)
