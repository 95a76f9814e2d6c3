"""The two ways to start a child process. Either ends with its parent, however the parent ends.

A new program imports this before Django has loaded its models.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from django.db import connections

from indexing.jobs import heartbeat


@cache
def _parent_pipe() -> tuple[int, int]:
    """Only the parent keeps the writing end, and it never writes. So a read lasts until it dies."""
    return os.pipe()


def end_with_parent(role: str, pipe: int) -> None:
    """For a child to call first. One that leads a process group takes the group with it."""

    def wait_and_end() -> None:
        os.read(pipe, 1)
        try:
            heartbeat.forget(role, heartbeat.OWN_NAME)
        finally:
            kill = os.killpg if os.getpgrp() == os.getpid() else os.kill
            kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait_and_end, daemon=True).start()


class Program:
    """A new interpreter, leading a process group. It gives `end_with_parent` its standard input."""

    def __init__(
        self, name: str, module: str, arguments: list[str], files: Sequence[int] = ()
    ) -> None:
        self._process = subprocess.Popen(
            # -P: the working folder may hold a stranger's `search` or `indexing`.
            [sys.executable, "-P", "-m", module, *arguments],
            env=os.environ | {heartbeat.NAME_VARIABLE: name},
            stdin=_parent_pipe()[0],
            pass_fds=files,
            process_group=0,  # not a new session, between which Linux may ignore niceness
        )

    def exit_status(self) -> int | None:
        return self._process.poll()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class Fork:
    """A copy of this process, which has nothing to import again.

    It hangs if this process has used OpenCV's or numba's threads.
    """

    def __init__(self, name: str, role: str, target: Callable[[], None]) -> None:
        reading, writing = _parent_pipe()

        def run() -> None:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
            heartbeat.OWN_NAME = name
            os.close(writing)
            end_with_parent(role, reading)
            target()

        connections.close_all()  # a connection must not cross a fork
        self._process = multiprocessing.get_context("fork").Process(target=run)
        self._process.start()
        self.sentinel = self._process.sentinel  # becomes readable when the process ends

    def exit_status(self) -> int | None:
        return self._process.exitcode

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
