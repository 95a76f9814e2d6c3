"""Indexes footage without a cluster, for commands that return when it is searchable."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.db import connections

from indexing.jobs import heartbeat, recovery
from indexing.jobs.disk_space import DISK_FULL, WAITING_FOR_SPACE, is_for_lack_of_space
from indexing.models import IndexJob
from indexing.pipeline.tasks import run_job

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.05
TEND_SECONDS = 0.25
LEASES_WAITED_FOR_SPACE = 2


class Stopped(Exception):
    """The work is unfinished, and none of it is lost. The message is for the user."""


def index_in_process(
    video_ids: Collection[int], on_progress: Callable[[], None] = lambda: None
) -> None:
    """Do these videos' jobs in this process until none is left, beside any other workers."""
    wanted = IndexJob.objects.filter(forest__video__in=video_ids)
    while wanted.unfinished().exists():
        recovery.free_abandoned()
        if pk := wanted.claimable().values_list("pk", flat=True).first():
            run_job(pk)
        else:  # others hold the rest, and either finish or let their lease lapse
            time.sleep(POLL_SECONDS)
        on_progress()


def index_in_workers(
    video_ids: Collection[int], on_progress: Callable[[], None] = lambda: None
) -> None:
    """Like `index_in_process`, in processes that a decoder may crash. Raises Stopped.

    It forks, so the caller must not have used OpenCV's or numba's threads.
    """
    unfinished = IndexJob.objects.filter(forest__video__in=video_ids).unfinished()
    workers: list[BaseProcess] = []
    patience = _Patience()
    try:
        while workers or unfinished.exists():
            while len(workers) < max(settings.Q_CLUSTER["workers"], 1) and unfinished.exists():
                workers.append(_start_worker(video_ids))
            wait([worker.sentinel for worker in workers], TEND_SECONDS)
            statuses = [worker.exitcode for worker in workers]
            workers = [each for each, code in zip(workers, statuses, strict=True) if code is None]
            if os.EX_SOFTWARE in statuses:
                raise Stopped("A worker met the error above.")
            if os.EX_IOERR in statuses or unfinished.postponed().exists():
                patience.wait_for_space(jobs_left=unfinished.count())
            on_progress()
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
        if workers:
            recovery.release(heartbeat.OWN_NAME)


class _Patience:
    """Waits out a disk that is full for a moment, but does not keep a script waiting for ever."""

    def __init__(self) -> None:
        self._jobs_left: int | None = None
        self._deadline = 0.0

    def wait_for_space(self, jobs_left: int) -> None:
        if self._jobs_left is None:
            logger.warning(WAITING_FOR_SPACE)
        if jobs_left != self._jobs_left:
            self._jobs_left = jobs_left
            self._deadline = time.monotonic() + LEASES_WAITED_FOR_SPACE * settings.LEASE_SECONDS
        if time.monotonic() > self._deadline:
            raise Stopped(DISK_FULL)


def _start_worker(video_ids: Collection[int]) -> BaseProcess:
    connections.close_all()  # a connection must not cross a fork
    worker = multiprocessing.get_context("fork").Process(target=_work, args=[video_ids])
    worker.start()
    return worker


def _work(video_ids: Collection[int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        index_in_process(video_ids)
    except Exception as error:
        if is_for_lack_of_space(error):
            time.sleep(1)  # before another takes its place
            sys.exit(os.EX_IOERR)
        logger.exception("A worker cannot go on.")
        sys.exit(os.EX_SOFTWARE)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGKILL)
