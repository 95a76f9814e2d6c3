"""The processes that `serve` and `work` keep alive: the web server, and django-q2 clusters.

django-q2 can lose a message, and hangs if an idle worker is killed. So this stands outside the
clusters, sends again what is waiting, and replaces a cluster that has stopped answering. Any
number of supervisors may share a database, and each judges only the clusters that it started.
"""

import logging
import math
import signal
import socket
import time
from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.db import Error, close_old_connections
from django_q.brokers import get_broker

from indexing.footage.index_folders import remove_replaced_indexes
from indexing.footage.uploads import remove_expired_uploads
from indexing.jobs import heartbeat, models, recovery
from indexing.jobs.processes import Program
from indexing.jobs.queues import QUEUES
from indexing.jobs.reserve import fill_reserve
from indexing.jobs.supervision import Child, Supervisor, Worker
from indexing.networks import store
from indexing.pipeline.rebuild import rebuild_next
from indexing.storage import remove_abandoned_files
from search.exhibits.links import tidy_links
from search.models import DroppedHit
from search.retention.closing import finish_closing
from search.subjects.demo import add_demo_subject
from search.subjects.notices import queue_notices
from search.subjects.watching import Watcher

logger = logging.getLogger(__name__)

ENTRY_POINT = "houghsite.processes.child"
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


class WebServer(Child[Program]):
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener.fileno()
        super().__init__("web")

    def launch(self) -> Program:
        return Program(self.name, ENTRY_POINT, [self.role, str(self._listener)], [self._listener])


class Cluster(Worker[Program]):
    """The workers of one queue, whose name is the role. They do every kind of job that names it."""

    def launch(self) -> Program:
        self.last_heartbeat = 0.0
        self.deadline = time.monotonic() + STARTING_SECONDS + settings.SILENCE_SECONDS
        return Program(self.name, ENTRY_POINT, [self.role])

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


class Service(Supervisor):
    """Keeps its children alive, and does the site's chores, until a signal comes."""

    def __init__(self) -> None:
        super().__init__()
        self._stopping = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._ask_to_stop)

    def run(self, on_ready: Callable[[], None]) -> None:
        announced, sweep_due, watcher = False, 0.0, Watcher()
        explanation_due = time.monotonic() + SLOW_START_SECONDS
        while not self._stopping:
            chores = [
                *(child.replace_if_faulty for child in self.children),
                recovery.free_abandoned,
                _send_again,
            ]
            chores += [add_demo_subject, watcher.look_if_due, queue_notices]
            chores += [rebuild_next, fill_reserve]
            if time.monotonic() > sweep_due:
                chores += [remove_abandoned_files, remove_expired_uploads, remove_replaced_indexes]
                chores += [
                    heartbeat.forget_stale,
                    tidy_links,
                    finish_closing,
                    DroppedHit.forget_old,
                ]
                sweep_due = time.monotonic() + SWEEP_SECONDS
            for chore in chores:
                try:
                    chore()
                except (Error, OSError) as error:
                    _warn(str(error), minute=int(time.monotonic() // 60))
                    close_old_connections()
            if not announced and all(child.is_ready() for child in self.children):
                if problem := store.missing():
                    say(problem)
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
            for job in model.due().only("pk")[:RESENT_AT_ONCE]:
                job.enqueue()


@lru_cache(maxsize=16)  # so a lasting fault is logged once a minute, not at every tick
def _warn(fault: str, minute: int) -> None:
    logger.warning("The database or the disk failed: %s", fault)
