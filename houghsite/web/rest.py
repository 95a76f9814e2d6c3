"""Conventions that hold for the whole REST API."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import Http404
from rest_framework import status
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.cases.holds import DeletionRefused
from indexing.jobs.disk_space import DISK_FULL, is_for_lack_of_space
from indexing.media.errors import UnreadableMedia

GONE = "That does not exist, or is not in your cases. A colleague may have deleted it."
EXPIRED = "This page has expired, so nothing was changed. Reload it and try again."


class Pages(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 1000


class IgnoreAccept(DefaultContentNegotiation):
    """Each address has one format, so a request for `image/png` must not be refused as not JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Answer the failures that any call can meet with their cause, in DRF's usual shape."""
    from rest_framework.views import exception_handler  # which loads this module's classes

    if is_for_lack_of_space(error):
        return Response({"detail": DISK_FULL}, status.HTTP_507_INSUFFICIENT_STORAGE)
    if isinstance(error, UnreadableMedia | DeletionRefused):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, TooManyFilesSent):
        message = (
            f"One upload holds at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files. "
            "Split the folder, or load it with the ingest command."
        )
        return Response({"file": [message]}, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, Http404):  # whose own message names a table
        error = NotFound(GONE)
    elif isinstance(error, PermissionDenied) and str(error).startswith("CSRF Failed"):
        error = PermissionDenied(EXPIRED)
    return exception_handler(error, context)
