"""Sends pictures and video to a signed-in user, and to no shared cache on the way."""

from pathlib import Path

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

# An address made of a video's id could name other footage after a restore, so the browser must
# ask each time. It gets a 304. Addresses under a search's random id never change their meaning.
ASK_EACH_TIME = "private, no-cache"
KEEP_AN_HOUR = "private, max-age=3600"


def file_response(
    request: Request, path: Path, content_type: str = "image/jpeg", caching: str = ASK_EACH_TIME
) -> HttpResponseBase:
    """Unlike Django's FileResponse, this honours Range, without which a browser cannot seek."""
    headers = [("Content-Type", content_type), ("Cache-Control", caching)]
    return WhiteNoiseMiddleware.serve(StaticFile(str(path), headers), request)


def binary(*content_types: str) -> dict[tuple[int, str], OpenApiTypes]:
    """Describes a file response in the OpenAPI schema."""
    return {(200, content_type): OpenApiTypes.BINARY for content_type in content_types}


gives_jpeg = extend_schema(responses=binary("image/jpeg"))
