"""The processes that `serve` and `work` keep alive: the web server, and django-q2 clusters.

django-q2 can lose a message, and hangs if an idle worker is killed. So this stands outside the
clusters, sends again what is waiting, and replaces a cluster that has stopped answering. Any
number of supervisors may share a database, and each judges only the clusters that it started.
"""

import logging
import math
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache

from django.conf import settings
from django.db import Error, close_old_connections
from django_q.brokers import get_broker

from indexing.footage.library import remove_replaced_forests
from indexing.footage.uploads import remove_expired_uploads
from indexing.jobs import heartbeat, models, recovery
from indexing.jobs.queues import QUEUES
from indexing.pipeline.rebuild import rebuild_next
from indexing.storage import remove_abandoned_files

logger = logging.getLogger(__name__)

STARTING_SECONDS = 15  # allowed for the first heartbeat, beyond the usual silence
RESENT_AT_ONCE = 50
TICK_SECONDS = 0.5
SWEEP_SECONDS = 600
SLOW_START_SECONDS = 8
SLOW_START = (
    "Preparing the search engine. The first start after installing or upgrading compiles it, "
    "which takes a minute or two."
)


def say(text: str) -> None:
    """At once, since a service manager or a script may be waiting for the line."""
    print(text, flush=True)


class Child:
    """A process group that is started again whenever its leader dies."""

    def __init__(self, role: str, listener: socket.socket | None = None) -> None:
        self.role = role
        self.descriptors = [listener.fileno()] if listener else []
        self.start()

    def start(self) -> None:
        self.name = heartbeat.new_name()
        arguments = [self.role, *map(str, self.descriptors)]
        self.process = subprocess.Popen(
            # -P: the working folder may hold a stranger's `search` or `indexing`.
            [sys.executable, "-P", "-m", "houghsite.processes.child", *arguments],
            env=os.environ | {heartbeat.NAME_VARIABLE: self.name},
            stdin=subprocess.PIPE,
            pass_fds=self.descriptors,
            process_group=0,  # not a new session, between which Linux may ignore niceness
        )

    def is_ready(self) -> bool:
        return True

    def tend(self) -> None:
        if fault := self.fault():
            logger.warning("Restarting the %s process: %s.", self.role, fault)
            self.stop()
            self.start()

    def fault(self) -> str | None:
        status = self.process.poll()
        return None if status is None else f"it ended with status {status}"

    def stop(self) -> None:
        # Work is published atomically, so there is nothing to gain by waiting for it.
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


class Cluster(Child):
    """The workers of one queue, whose name is the role. They do every kind of job that names it."""

    def start(self) -> None:
        self.last_heartbeat = 0.0
        self.deadline = time.monotonic() + STARTING_SECONDS + settings.SILENCE_SECONDS
        super().start()

    def is_ready(self) -> bool:
        return heartbeat.has_answered(self.role, self.name)

    def fault(self) -> str | None:
        # Timed on the monotonic clock, so that a sleeping laptop does not look like a stall.
        if (latest := heartbeat.latest(self.role, self.name)) != self.last_heartbeat:
            self.last_heartbeat = latest
            self.deadline = time.monotonic() + settings.SILENCE_SECONDS
        if time.monotonic() > self.deadline:
            return "its workers stopped answering"
        return super().fault()

    def stop(self) -> None:
        super().stop()
        heartbeat.forget(self.role, self.name)
        try:
            recovery.release(self.name)
        except Error as error:  # then their leases lapse instead
            logger.warning("Could not free the %s jobs: %s", self.role, error)


class Supervisor(ExitStack):
    """Tends its children until a signal comes, and stops them on leaving."""

    def __init__(self) -> None:
        super().__init__()
        self._children: list[Child] = []
        self._stopping = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._ask_to_stop)

    def add(self, child: Child) -> None:
        self._children.append(child)
        self.callback(child.stop)

    def run(self, on_ready: Callable[[], None]) -> None:
        announced, sweep_due = False, 0.0
        explanation_due = time.monotonic() + SLOW_START_SECONDS
        while not self._stopping:
            chores = [
                *(child.tend for child in self._children),
                recovery.free_abandoned,
                _send_again,
            ]
            chores += [rebuild_next]
            if time.monotonic() > sweep_due:
                chores += [remove_abandoned_files, remove_expired_uploads, remove_replaced_forests]
                chores += [heartbeat.forget_stale]
                sweep_due = time.monotonic() + SWEEP_SECONDS
            for chore in chores:
                try:
                    chore()
                except (Error, OSError) as error:
                    _warn(str(error), minute=int(time.monotonic() // 60))
                    close_old_connections()
            if not announced and all(child.is_ready() for child in self._children):
                on_ready()
                announced = True
            if not announced and time.monotonic() > explanation_due and heartbeat.is_starting():
                say(SLOW_START)
                explanation_due = math.inf
            time.sleep(TICK_SECONDS)

    def _ask_to_stop(self, *_signal: object) -> None:
        self._stopping = True


def _send_again() -> None:
    """For every queue, as its clusters may have no supervisor of their own."""
    # While messages wait, a lost one cannot be told from a slow one, and more would not help.
    empty = [queue for queue in QUEUES if get_broker(queue).queue_size() == 0]
    for model in models.job_models():
        if model.queue in empty:
            for job in model.objects.claimable().only("pk")[:RESENT_AT_ONCE]:
                job.enqueue()


@lru_cache(maxsize=16)  # so a lasting fault is logged once a minute, not at every tick
def _warn(fault: str, minute: int) -> None:
    logger.warning("The database or the disk failed: %s", fault)
