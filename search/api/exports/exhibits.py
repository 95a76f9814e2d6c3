"""The calls that start an export and answer with its zip, for programs that do not poll."""

import threading
from typing import Any, cast
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import Throttled
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.views import APIView

from indexing.api.fields import validated
from indexing.api.responses import binary
from search.access import exports_of, searches_of, tracks_of
from search.api.exports.exports import zip_response
from search.api.exports.requests import ExhibitOptionsSerializer, ExhibitSerializer, start_as_asked
from search.exhibits.exports import wait_for

MOST_WAITING = 6  # of a web process's eight threads, so that the rest go on serving pages
RETRY_SECONDS = 10
_waiting = threading.BoundedSemaphore(MOST_WAITING)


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
    if not _waiting.acquire(blocking=False):
        raise Throttled(RETRY_SECONDS, "Too many calls are waiting for exhibits. Use exports/.")
    try:
        export = wait_for(start_as_asked(cast(User, request.user), review=False, **asked))
    finally:
        _waiting.release()
    export = get_object_or_404(exports_of(request.user), pk=export.pk)
    return zip_response(request, export, pk.hex[:8])
