"""A file for each attempt at a job, which tells this host at once that its worker died, and how.

The worker locks the file, and the kernel unlocks it however the worker ends. A crash or a hang
leaves a traceback in it, and a kill leaves it empty. Other hosts go by the job's lease.
"""

import faulthandler
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import locks

from indexing.jobs.disk_space import WAITING_FOR_SPACE, is_for_lack_of_space

CRASHED = "Reading it crashed the worker."
HUNG = "The worker hung while reading it."
_STDERR = 2


@dataclass(frozen=True)
class Crash:
    token: str
    cause: str  # empty if the worker was killed
    traceback: str


def _path(token: str, ending: str) -> Path:
    return settings.DATA_DIR / "tmp" / f"{socket.gethostname()}@{token}.attempt-{ending}"


@contextmanager
def recording(token: str) -> Iterator[IO[str]]:
    """Record one attempt. The file stays if the block fails, as its outcome is then unrecorded."""
    path = _path(token, "held")
    new = path.with_suffix(".partial")
    with new.open("w") as file:
        locks.lock(file, locks.LOCK_EX)
        new.replace(path)
        faulthandler.enable(file)
        try:
            yield file
        except Exception as error:
            if is_for_lack_of_space(error):
                path.replace(_path(token, "full"))  # a new name takes no room
            raise
        finally:
            faulthandler.cancel_dump_traceback_later()
            faulthandler.enable(_STDERR)
        path.unlink(missing_ok=True)


def end_process_after(seconds: float, log: IO[str]) -> None:
    """Each call replaces the last. It works even while a decoder holds the interpreter's lock."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=log)


def crashes() -> Iterator[Crash]:
    """The attempts whose worker has gone. Each is forgotten once the caller has dealt with it."""
    pattern = _path("*", "*")
    for path in pattern.parent.glob(pattern.name):
        with suppress(FileNotFoundError), path.open("r+", errors="replace") as file:
            if locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
                text = file.read()
                cause = text and (HUNG if text.startswith("Timeout") else CRASHED)
                if path.suffix.endswith("full"):
                    cause = WAITING_FOR_SPACE
                yield Crash(path.stem.rpartition("@")[2], cause, text)
                path.unlink()
