"""Does jobs without a cluster, for commands that return when the work is done."""

import logging
import os
import sys
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from indexing.jobs import recovery
from indexing.jobs.disk_space import DISK_FULL, WAITING_FOR_SPACE, is_for_lack_of_space
from indexing.jobs.models import JobQuerySet
from indexing.jobs.processes import Fork
from indexing.jobs.supervision import Supervisor, Worker

# A queryset for each kind of job, most urgent first. Jobs that are made meanwhile count too.
Jobs = Sequence[JobQuerySet[Any]]

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.05
WATCH_SECONDS = 0.25
LEASES_WAITED_FOR_SPACE = 2


class Stopped(Exception):
    """The work is unfinished, and none of it is lost. The message is for the user."""


def run_in_process(jobs: Jobs, on_progress: Callable[[], None] = lambda: None) -> None:
    """Do these jobs in this process until none is left, beside any other workers."""
    while _any_unfinished(jobs):
        recovery.free_abandoned()
        if job := next(filter(None, (kind.claimable().only("pk").first() for kind in jobs)), None):
            job.run()
        else:  # others hold the rest, and either finish or let their lease lapse
            time.sleep(POLL_SECONDS)
        on_progress()


def run_in_workers(jobs: Jobs, on_progress: Callable[[], None] = lambda: None) -> None:
    """Like `run_in_process`, in processes that a decoder may crash. Raises Stopped.

    There are as many as the first kind's queue has workers. They are forked, so the caller must
    not have used OpenCV's or numba's threads.
    """
    if not _any_unfinished(jobs):
        return
    for kind in jobs:
        import_string(kind.model.task)  # once, and not in each worker
    queue, patience = jobs[0].model.queue, _Patience(jobs)
    with Supervisor() as supervisor:
        for _ in range(max(settings.CLUSTERS[queue]["workers"], 1)):
            supervisor.add(_ForkedWorker(queue, jobs, patience))
        while (running := _sentinels(supervisor)) or _any_unfinished(jobs):
            if running:
                wait(running, WATCH_SECONDS)
            for worker in supervisor.children:
                worker.replace_if_faulty()
            if any(kind.postponed().exists() for kind in jobs):
                patience.wait_for_space()
            on_progress()


def _any_unfinished(jobs: Jobs) -> bool:
    """In one query, since a job may end and make one of another kind between two."""
    first, *others = (kind.unfinished().order_by().values("status") for kind in jobs)
    return first.union(*others, all=True).exists()


def _sentinels(supervisor: Supervisor) -> list[int]:
    processes = (worker.process for worker in supervisor.children)
    return [process.sentinel for process in processes if process.exit_status() is None]


class _Patience:
    """Waits out a disk that is full for a moment, but does not keep a script waiting for ever."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._jobs_left: int | None = None
        self._deadline = 0.0

    def wait_for_space(self) -> None:
        if self._jobs_left is None:
            logger.warning(WAITING_FOR_SPACE)
        jobs_left = sum(kind.unfinished().count() for kind in self._jobs)
        if jobs_left != self._jobs_left:
            self._jobs_left = jobs_left
            self._deadline = time.monotonic() + LEASES_WAITED_FOR_SPACE * settings.LEASE_SECONDS
        if time.monotonic() > self._deadline:
            raise Stopped(DISK_FULL)


class _ForkedWorker(Worker[Fork]):
    """Ends by itself when no job is left."""

    def __init__(self, queue: str, jobs: Jobs, patience: _Patience) -> None:
        self._jobs, self._patience = jobs, patience
        super().__init__(queue)

    def launch(self) -> Fork:
        return Fork(self.name, self.role, self._work)

    def fault(self) -> str | None:
        fault = super().fault()
        return fault if fault and _any_unfinished(self._jobs) else None

    def report(self, fault: str) -> None:
        """A crash is reported with the job that it ended. Raises Stopped if no worker can go on."""
        if self.process.exit_status() == os.EX_SOFTWARE:
            raise Stopped("A worker met the error above.")
        if self.process.exit_status() == os.EX_IOERR:
            self._patience.wait_for_space()

    def stop(self) -> None:
        # One that died may have been killed by its job, which must then lose an attempt.
        if self.process.exit_status() is None:
            super().stop()

    def _work(self) -> None:
        try:
            run_in_process(self._jobs)
        except Exception as error:
            if is_for_lack_of_space(error):
                time.sleep(1)  # before another takes its place
                sys.exit(os.EX_IOERR)
            logger.exception("A worker cannot go on.")
            sys.exit(os.EX_SOFTWARE)
