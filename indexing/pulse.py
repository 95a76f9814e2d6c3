"""Signs of life from this host's workers: a file per queue, which they touch."""

import socket
import time
from pathlib import Path

from django.conf import settings
from django_q.tasks import async_task

ASK_SECONDS = 5
SILENCE_SECONDS = 25


def _path(queue: str) -> Path:
    return settings.DATA_DIR / "tmp" / f"{queue}@{socket.gethostname()}.pulse"


def beat(queue: str) -> None:
    _path(queue).touch()


def forget(queue: str) -> None:
    _path(queue).unlink(missing_ok=True)


def latest(queue: str) -> float | None:
    try:
        return _path(queue).stat().st_mtime
    except FileNotFoundError:
        return None


def is_alive(queue: str) -> bool:
    return time.time() - (latest(queue) or 0) < SILENCE_SECONDS


def ask_if_due(queue: str) -> None:
    """Have an idle cluster prove that a message still gets all the way to a worker."""
    if time.time() - (latest(queue) or 0) > ASK_SECONDS:
        async_task("indexing.pulse.beat", queue, cluster=queue)
