"""The tus protocol, 1.0.0: https://tus.io/protocols/resumable-upload."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.http import http_date
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from gunicorn.http.errors import ParseException
from rest_framework import serializers, status, viewsets
from rest_framework.exceptions import ParseError, UnsupportedMediaType
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.footage import uploads

VERSION = "1.0.0"
BYTES = "application/offset+octet-stream"
CHUNK_BYTES = 1 << 18
NAME_LENGTH = 255


class WrongVersion(uploads.UploadError):
    pass


STATUSES = {
    uploads.NoSuchUpload: status.HTTP_404_NOT_FOUND,
    uploads.WrongOffset: status.HTTP_409_CONFLICT,
    WrongVersion: status.HTTP_412_PRECONDITION_FAILED,
    uploads.TooLarge: status.HTTP_413_REQUEST_ENTITY_TOO_LARGE,
    uploads.NoRoom: status.HTTP_507_INSUFFICIENT_STORAGE,
}


class LeaveUnread(BaseParser):
    """The CSRF check has a POST parsed, and this body must be left to stream."""

    media_type = BYTES

    def parse(self, *_arguments: Any, **_options: Any) -> dict[str, Any]:
        return {}


class UploadProgressSerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    size = serializers.IntegerField()
    offset = serializers.IntegerField(help_text="How many bytes have come.")


def _header(name: str, kind: type, meaning: str) -> OpenApiParameter:
    return OpenApiParameter(name, kind, OpenApiParameter.HEADER, True, meaning)


TUS = _header("Tus-Resumable", str, VERSION)
ID = OpenApiParameter("id", str, OpenApiParameter.PATH)


class UploadViewSet(viewsets.ViewSet):
    """Files on their way in, by the tus protocol. `POST videos/` makes footage of whole ones."""

    parser_classes = [LeaveUnread]
    lookup_value_regex = uploads.ID_PATTERN

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Java's HTTP client, among others, cannot send a PATCH as one."""
        if method := request.headers.get("X-HTTP-Method-Override"):
            request.method = method.upper()
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.headers.get("Tus-Resumable", VERSION) != VERSION:
            raise WrongVersion(f"This server speaks version {VERSION} of tus.")

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, uploads.UploadError):
            return Response({"detail": str(exc)}, STATUSES[type(exc)])
        return super().handle_exception(exc)

    @property
    def default_response_headers(self) -> dict[str, str]:
        return super().default_response_headers | {
            "Cache-Control": "no-store",
            "Tus-Resumable": VERSION,
            "Tus-Version": VERSION,
            "Tus-Extension": "creation,creation-with-upload,expiration,termination",
            "Tus-Max-Size": str(uploads.LARGEST_BYTES),
        }

    def options(self, *args: Any, **kwargs: Any) -> Response:
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        parameters=[
            TUS,
            _header("Upload-Length", int, "The size of the whole file."),
            _header("Upload-Metadata", str, "`filename`, a space, and the name in Base64."),
        ],
        request={BYTES: OpenApiTypes.BINARY},
        responses={201: UploadProgressSerializer},
    )
    def create(self, request: Request) -> Response:
        """Announce a file. The body, if there is one, is its first bytes."""
        size, name = _count(request, "Upload-Length"), _file_name(request)
        length = _body_length(request)
        upload = uploads.begin_upload(cast(User, request.user), name, size)
        try:
            upload.append(0, length, _chunks(request))
        except BaseException:
            upload.delete()  # its sender never learns its address
            raise
        address = request.build_absolute_uri(reverse("api:upload-detail", args=[upload.id]))
        headers = {**_progress(upload), "Location": address}
        return Response(
            UploadProgressSerializer(upload).data, status.HTTP_201_CREATED, headers=headers
        )

    @extend_schema(parameters=[ID], responses=UploadProgressSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """How much has come. HEAD gives the same, in Upload-Offset and Upload-Length."""
        upload = uploads.find_upload(cast(User, request.user), pk)
        return Response(UploadProgressSerializer(upload).data, headers=_progress(upload))

    @extend_schema(
        parameters=[ID, TUS, _header("Upload-Offset", int, "How many bytes have come so far.")],
        request={BYTES: OpenApiTypes.BINARY},
        responses={204: None},
    )
    def partial_update(self, request: Request, pk: str) -> Response:
        """Send more of the file. If the connection drops, what came is kept."""
        upload = uploads.find_upload(cast(User, request.user), pk)
        upload.append(_count(request, "Upload-Offset"), _body_length(request), _chunks(request))
        return Response(status=status.HTTP_204_NO_CONTENT, headers=_progress(upload))

    @extend_schema(parameters=[ID, TUS], responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Give up, and free the space."""
        uploads.find_upload(cast(User, request.user), pk).delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


def _progress(upload: uploads.Upload) -> dict[str, str]:
    return {
        "Upload-Offset": str(upload.offset),
        "Upload-Length": str(upload.size),
        "Upload-Expires": http_date(upload.expires),
        "Upload-Metadata": f"filename {base64.b64encode(upload.name.encode()).decode()}",
    }


def _count(request: Request, header: str) -> int:
    text = request.headers.get(header, "")
    if not re.fullmatch("[0-9]{1,30}", text):
        raise ParseError(f"Give a number of bytes in the {header} header.")
    return int(text)


def _file_name(request: Request) -> str:
    pairs = (pair.strip() for pair in request.headers.get("Upload-Metadata", "").split(","))
    metadata = dict(pair.partition(" ")[::2] for pair in pairs)
    try:
        path = base64.b64decode(metadata.get("filename", ""), validate=True).decode()
    except ValueError:
        path = ""
    name = PurePosixPath(re.sub(r"[\x00-\x1f\x7f]", "", path)).name
    if not 0 < len(name) <= NAME_LENGTH:
        raise ParseError(
            f"Upload-Metadata needs a filename of 1 to {NAME_LENGTH} characters, "
            "as UTF-8 in Base64."
        )
    return name


def _is_chunked(request: Request) -> bool:
    return "Transfer-Encoding" in request.headers


def _body_length(request: Request) -> int | None:
    """None if it comes in chunks."""
    length = None if _is_chunked(request) else int(request.headers.get("Content-Length") or 0)
    if request.content_type == BYTES:
        return length
    if next(_chunks(request), None):
        raise UnsupportedMediaType(request.content_type, f"Send the bytes as {BYTES}.")
    return 0


def _chunks(request: Request) -> Iterator[bytes]:
    # Django reads no further than Content-Length, but the server has undone the chunking.
    body = request.META["wsgi.input"] if _is_chunked(request) else request._request
    with suppress(OSError, ParseException):  # the connection dropped, which is what tus is for
        while chunk := body.read(CHUNK_BYTES):
            yield chunk
