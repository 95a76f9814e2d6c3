"""The processes that `serve` keeps alive: the web server, and a django-q2 cluster per queue.

django-q2 can lose a message, and hangs if an idle worker is killed. So this stands outside the
clusters, sends again what is waiting, and replaces a cluster that has stopped answering.
"""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError
from django_q.brokers import get_broker

from indexing import jobs, pulse

logger = logging.getLogger(__name__)

STARTING_SECONDS = 15  # allowed for the first pulse, beyond the usual silence
RESENT_AT_ONCE = 50


class Child:
    """A process group that is started again whenever its leader dies."""

    def __init__(self, role: str, listener: socket.socket | None = None) -> None:
        self.role = role
        self.descriptors = [listener.fileno()] if listener else []
        self.start()

    def start(self) -> None:
        arguments = [self.role, *map(str, self.descriptors)]
        self.process = subprocess.Popen(
            # -P: the working folder may hold a stranger's `search` or `indexing`.
            [sys.executable, "-P", "-m", "houghsite.child", *arguments],
            stdin=subprocess.PIPE,
            pass_fds=self.descriptors,
            process_group=0,  # not a new session, between which Linux may ignore niceness
        )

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
        pulse.forget(self.role)
        self.last_pulse = pulse.latest(self.role)
        self.deadline = time.monotonic() + STARTING_SECONDS + settings.SILENCE_SECONDS
        super().start()

    def tend(self) -> None:
        super().tend()
        # While messages wait, a lost one cannot be told from a slow one, and more would not help.
        if get_broker(self.role).queue_size() == 0:
            for model in jobs.job_models():
                if model.queue == self.role:
                    for job in model.objects.claimable().only("pk")[:RESENT_AT_ONCE]:
                        job.enqueue()
            pulse.ask_if_due(self.role)

    def fault(self) -> str | None:
        # Timed on the monotonic clock, so that a sleeping laptop does not look like a stall.
        if (latest := pulse.latest(self.role)) != self.last_pulse:
            self.last_pulse = latest
            self.deadline = time.monotonic() + settings.SILENCE_SECONDS
        if time.monotonic() > self.deadline:
            return "its workers stopped answering"
        return super().fault()

    def stop(self) -> None:
        super().stop()
        pulse.forget(self.role)
        try:
            jobs.release(jobs.holder_name(self.process.pid))
        except DatabaseError as error:  # then their leases lapse instead
            logger.warning("Could not free the %s jobs: %s", self.role, error)
