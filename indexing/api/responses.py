"""Sends pictures and video to a signed-in user, and to no shared cache on the way."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response
from django.utils.http import http_date
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from whitenoise.responders import SlicedFile

# An address made of a video's id could name other footage after a restore, so the browser must
# ask each time. It gets a 304. Addresses under a search's random id never change their meaning.
ASK_EACH_TIME = "private, no-cache"
KEEP_AN_HOUR = "private, max-age=3600"
ONE_RANGE = re.compile(r"bytes=(?:([0-9]{1,30})-([0-9]{0,30})|-([0-9]{1,30}))", re.IGNORECASE)


class _FilePart(SlicedFile):
    """With these the kernel can send it: Content-Length bytes, from where the file stands."""

    def fileno(self) -> int:
        return self.fileobj.fileno()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self.fileobj.seek(offset, whence)


def file_response(
    request: Request, path: Path, content_type: str = "image/jpeg", caching: str = ASK_EACH_TIME
) -> HttpResponseBase:
    """Unlike Django's FileResponse, this honours Range, without which a browser cannot seek."""
    file = path.open("rb", buffering=0)
    size, changed = (status := os.fstat(file.fileno())).st_size, int(status.st_mtime)
    validators = {"ETag": f'"{status.st_mtime_ns:x}-{size:x}"', "Last-Modified": http_date(changed)}
    response: HttpResponseBase | None
    response = get_conditional_response(request._request, validators["ETag"], changed)
    part = _wanted_bytes(request, size, validators.values())
    if response is None and part is None:
        response = FileResponse(file, content_type=content_type)
        del response["Content-Disposition"]  # which names the file in the cache
    elif response is None and part:
        sliced = _FilePart(file, part[0], part[-1])
        response = FileResponse(sliced, content_type=content_type, status=206)
        response["Content-Length"] = len(part)
        response["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{size}"
    else:
        file.close()
        beyond_the_end = HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        response = response or beyond_the_end
    for name, value in {**validators, "Accept-Ranges": "bytes", "Cache-Control": caching}.items():
        response[name] = value
    return response


def _wanted_bytes(request: Request, size: int, validators: Collection[str]) -> range | None:
    """None for the whole file, which is the answer to any range but one of bytes (RFC 9110)."""
    match = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    is_stale = "If-Range" in request.headers and request.headers["If-Range"] not in validators
    if not match or is_stale or request.method != "GET":
        return None
    first, last, tail = match.groups()
    if tail:
        return range(max(size - int(tail), 0), size)
    return range(size)[int(first) : int(last) + 1 if last else None]


def binary(*content_types: str) -> dict[tuple[int, str], OpenApiTypes]:
    """Describes a file response in the OpenAPI schema."""
    return {(200, content_type): OpenApiTypes.BINARY for content_type in content_types}


gives_jpeg = extend_schema(responses=binary("image/jpeg"))
