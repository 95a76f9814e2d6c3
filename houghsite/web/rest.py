"""Conventions that hold for the whole REST API."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from rest_framework import status
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.jobs.disk_space import DISK_FULL, is_for_lack_of_space
from indexing.media.errors import UnreadableMedia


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
    if isinstance(error, UnreadableMedia):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, TooManyFilesSent):
        message = (
            f"One upload holds at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files. "
            "Split the folder, or load it with the ingest command."
        )
        return Response({"file": [message]}, status.HTTP_400_BAD_REQUEST)
    return exception_handler(error, context)


def require_answered_fields(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Have the schema say that an answer holds every field, even one that a request may omit."""
    for name, shape in result["components"]["schemas"].items():
        if "properties" in shape and not name.endswith("Request"):
            shape["required"] = sorted(shape["properties"])
    return result
