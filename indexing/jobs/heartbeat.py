"""Signs of life from workers: a file for each cluster, which they touch."""

import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

NAME_VARIABLE = "HOUGHSITE_CLUSTER"
STALE_SECONDS = 3600


def new_name() -> str:
    """Not by process id, which two containers of one name may have in common."""
    return f"{socket.gethostname()}:{secrets.token_hex(4)}"


# Set before a cluster forks, so that all its workers go by the name that the supervisor knows.
OWN_NAME = os.environ.get(NAME_VARIABLE) or new_name()


def _path(queue: str, cluster: str) -> Path:
    return settings.DATA_DIR / "tmp" / f"{queue}@{cluster}.heartbeat"


def _touched(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _ages(queue: str) -> dict[Path, float]:
    """In seconds, by the clock that stamps the files, which may be a file server's."""
    clock, pattern = settings.DATA_DIR / "tmp" / "clock", _path(queue, "*")
    try:
        clock.touch()
        now = clock.stat().st_mtime
    except OSError:  # the disk is full
        now = time.time()
    return {path: now - _touched(path) for path in pattern.parent.glob(pattern.name)}


def beat(queue: str) -> None:
    with suppress(OSError):  # a full disk must not end the worker
        _path(queue, OWN_NAME).touch()


def forget(queue: str, cluster: str) -> None:
    for name in (queue, f"{queue}-warming"):
        _path(name, cluster).unlink(missing_ok=True)


def forget_stale() -> None:
    """Those of hosts that lost their power."""
    for path, age in _ages("*").items():
        if age > STALE_SECONDS:
            path.unlink(missing_ok=True)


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


def has_answered(queue: str, cluster: str) -> bool:
    return bool(_touched(_path(queue, cluster)))


def latest(queue: str, cluster: str) -> float:
    """When a worker of this cluster last gave any sign of life."""
    return max(_touched(_path(name, cluster)) for name in (queue, f"{queue}-warming"))


def live_clusters(queue: str) -> list[str]:
    """The names of those, on any host, that are taking this queue's jobs."""
    fresh = [path for path, age in _ages(queue).items() if age < settings.SILENCE_SECONDS]
    return sorted(path.stem.partition("@")[2] for path in fresh)


def is_alive(queue: str) -> bool:
    return bool(live_clusters(queue))


def is_starting() -> bool:
    """Whether searches wait for a worker that is still compiling or loading the engine."""
    return is_alive("search-warming") and not is_alive("search")
