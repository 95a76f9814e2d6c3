"""Decoding and encoding for viewers, on a few threads that give way to pages and searches."""

import os
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connections
from rest_framework.exceptions import APIException
from rest_framework.request import Request

from indexing.api.connections import without_connection

Result = TypeVar("Result")

NICENESS = 10  # as for indexing


class ViewerLeft(APIException):
    status_code = 499  # nginx's number for it
    default_detail = "The connection was closed before the answer was ready."


class DecodingPool:
    def __init__(self, name: str, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads, name, _give_way)

    def run(self, request: Request, work: Callable[[], Result]) -> Result:
        """For a view to call, outside any lock. Work that nobody still waits for is dropped."""

        def work_if_wanted() -> Result:
            if _has_left(request):
                raise ViewerLeft
            try:
                return work()
            finally:
                connections.close_all()

        with without_connection():
            return self._threads.submit(work_if_wanted).result()


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere, niceness belongs to the whole process
        os.nice(NICENESS)  # a codec's own threads inherit it


def _has_left(request: Request) -> bool:
    client = request.META.get("gunicorn.socket")
    try:
        return client is not None and not client.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except OSError as error:
        return not isinstance(error, BlockingIOError)


# There are two web processes, and each codec has threads of its own. A frame takes far less time
# than a viewing copy, and that than a saved clip, so none queues behind a longer one.
_CORES = os.cpu_count() or 1
FRAMES = DecodingPool("frames", min(_CORES, 4))
CARDS = DecodingPool("cards", min(_CORES, 4))  # a page asks for dozens of their pictures
COPIES = DecodingPool("copies", min(max(_CORES // 2, 1), 4))
CLIPS = DecodingPool("clips", 1)
