"""The calls that start an export and answer with its zip, for programs that do not poll."""

import time
from typing import Any, cast
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.views import APIView

from indexing.api.connections import without_connection
from indexing.api.decoding import DecodingPool
from indexing.api.fields import validated
from indexing.api.responses import binary
from indexing.jobs import heartbeat
from search.access import exports_of, searches_of, tracks_of
from search.api.exports.exports import zip_response
from search.api.exports.requests import ExhibitOptionsSerializer, ExhibitSerializer, start_as_asked
from search.exhibits.exports import CannotExport
from search.models import Export

_POLL_SECONDS = 0.05, 1  # at first, and at most
_STAND_IN = DecodingPool("exports", 1)  # for a site that runs no worker for exports


class ExhibitView(APIView):
    @extend_schema(request=ExhibitSerializer, responses=binary("application/zip"))
    def post(self, request: Request, pk: UUID) -> HttpResponseBase:
        """A zip of the chosen hits and tracks: a report, pictures, clips, tables and hashes."""
        get_object_or_404(searches_of(request.user), pk=pk)
        return _exhibit(request, pk, search=pk, **validated(ExhibitSerializer, request.data))


class TrackExhibitView(APIView):
    @extend_schema(request=ExhibitOptionsSerializer, responses=binary("application/zip"))
    def post(self, request: Request, pk: UUID) -> HttpResponseBase:
        """A zip of one track: a report, its path, crops, MOTChallenge text and hashes."""
        get_object_or_404(tracks_of(request.user), pk=pk)
        options = validated(ExhibitOptionsSerializer, request.data)
        return _exhibit(request, pk, tracks=[pk], **options)


def _exhibit(request: Request, pk: UUID, **asked: Any) -> HttpResponseBase:
    export = start_as_asked(cast(User, request.user), review=False, **asked)
    _wait_for(request, export)
    if not Export.objects.filter(pk=export.pk).exists():
        raise CannotExport("The export was deleted.")
    ended = get_object_or_404(exports_of(request.user), pk=export.pk)
    return zip_response(request, ended, pk.hex[:8])


def _wait_for(request: Request, export: Export) -> None:
    """The request does none of the work, and holds up no other."""
    if connection.in_atomic_block:  # no other thread could see the job, so the wait would not end
        export.run()
    pause, longest = _POLL_SECONDS
    while Export.objects.filter(pk=export.pk).unfinished().exists():
        if not heartbeat.is_alive(Export.queue):
            _STAND_IN.run(request, export.run)
        with without_connection():
            time.sleep(pause)
        pause = min(1.05 * pause, longest)
