"""`qcluster`: django-q2's command, with a heartbeat and a priority for the cluster's queue."""

import logging
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string
from django_q.conf import Conf
from django_q.management.commands import qcluster
from django_q.signals import post_spawn, pre_execute

from indexing.jobs import heartbeat
from indexing.jobs.queues import QUEUES

CLOSE_DELETED_SECONDS = 10


class Command(qcluster.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        queue = os.environ["Q_CLUSTER_NAME"] = Conf.CLUSTER_NAME
        pre_execute.connect(lambda **_signal: heartbeat.beat(queue), weak=False)
        os.nice(QUEUES[queue].niceness)
        if QUEUES[queue].warm_up:
            warm_up = import_string(QUEUES[queue].warm_up)  # once, before the workers are forked
            post_spawn.connect(lambda **_signal: _warm_up(queue, warm_up), weak=False)
        super().handle(*args, **options)


def _warm_up(queue: str, warm_up: Callable[[], None]) -> None:
    with heartbeat.warming_up(queue):  # which takes minutes if the kernels must be compiled
        try:
            warm_up()
        except OSError as error:  # it writes a file, and the disk may be full
            logging.warning("The first %s job will be slow: %s", queue, error)
    threading.Thread(target=_let_go_of_deleted_files, daemon=True).start()


def _let_go_of_deleted_files() -> None:
    from indexing.engine import segment
    from indexing.tracking import vector_file

    while True:
        time.sleep(CLOSE_DELETED_SECONDS)
        segment.close_deleted()
        vector_file.close_deleted()
