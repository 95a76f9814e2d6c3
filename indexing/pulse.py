"""Signs of life from workers: a file for each queue and host, which they touch."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django_q.tasks import async_task

ASKS_PER_SILENCE = 5


def _path(queue: str, host: str = "") -> Path:
    return settings.DATA_DIR / "tmp" / f"{queue}@{host or socket.gethostname()}.pulse"


def _touched(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0


def beat(queue: str) -> None:
    with suppress(OSError):  # a full disk must not end the worker
        _path(queue).touch()


def forget(queue: str) -> None:
    _path(queue).unlink(missing_ok=True)


@contextmanager
def warming_up(queue: str) -> Iterator[None]:
    """Tell the supervisor that a worker is alive, though not yet ready for work."""
    ready = threading.Event()

    def beat_until_ready() -> None:
        while not ready.wait(1):
            beat(f"{queue}-warming")

    threading.Thread(target=beat_until_ready, daemon=True).start()
    try:
        yield
    finally:
        ready.set()


def latest(queue: str) -> float:
    """When a worker on this host last gave any sign of life."""
    return max(_touched(_path(queue)), _touched(_path(f"{queue}-warming")))


def is_alive(queue: str) -> bool:
    """Whether a worker on any host is taking this queue's jobs."""
    pattern = _path(queue, host="*")
    newest = max(map(_touched, pattern.parent.glob(pattern.name)), default=0)
    return time.time() - newest < settings.SILENCE_SECONDS


def ask_if_due(queue: str) -> None:
    """Have an idle cluster prove that a message still gets all the way to a worker."""
    if time.time() - _touched(_path(queue)) > settings.SILENCE_SECONDS / ASKS_PER_SILENCE:
        async_task("indexing.pulse.beat", queue, cluster=queue)
