"""Runs each request on a borrowed database connection, which never waits for the network."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from indexing.api.connections import borrowed_connection, without_connection

SPOOLED_IN_MEMORY_BYTES = 8 << 20
BLOCK_BYTES = 1 << 16


class BorrowingHandler(WSGIHandler):
    """The server sends the response after this has returned the connection."""

    def __call__(self, environ: Any, start_response: Any) -> HttpResponseBase:
        environ["wsgi.input"] = _Body(environ["wsgi.input"])
        with borrowed_connection():
            return super().__call__(environ, start_response)

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        response = super().get_response(request)
        is_file = getattr(response, "file_to_stream", None) is not None
        if isinstance(response, StreamingHttpResponse) and not is_file:
            _spool(response)
        return response


def _spool(response: StreamingHttpResponse) -> None:
    """A stream reads the database as it goes, so it must not go at its reader's pace."""
    folder = str(settings.DATA_DIR / "tmp")
    file = SpooledTemporaryFile(SPOOLED_IN_MEMORY_BYTES, dir=folder)  # noqa: SIM115
    for chunk in response:
        file.write(chunk)
    response["Content-Length"] = file.tell()
    file.seek(0)

    def blocks() -> Iterator[bytes]:
        with file:
            while block := file.read(BLOCK_BYTES):
                yield block

    response.streaming_content = blocks()


class _Body:
    """A request's body, which arrives at its sender's pace."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        with without_connection():
            return self._stream.read(size)

    def readline(self, size: int = -1) -> bytes:
        with without_connection():
            return self._stream.readline(size)
