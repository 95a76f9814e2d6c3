"""`qcluster`: django-q2's command, with a heartbeat and a priority for the cluster's queue."""

import logging
import os
import threading
import time
from typing import Any

from django_q.conf import Conf
from django_q.management.commands import qcluster
from django_q.signals import post_spawn, pre_execute

from indexing.jobs import heartbeat

NICENESS = {"indexing": 10, "tracking": 5}  # searches come first, and then who is waiting to watch
CLOSE_DELETED_SECONDS = 10


class Command(qcluster.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        queue = os.environ["Q_CLUSTER_NAME"] = Conf.CLUSTER_NAME
        pre_execute.connect(lambda **_signal: heartbeat.beat(queue), weak=False)
        if queue == "search":
            post_spawn.connect(_prepare_search_worker)
        else:
            os.nice(NICENESS[queue])
        super().handle(*args, **options)


def _prepare_search_worker(**_signal: Any) -> None:
    with heartbeat.warming_up("search"):  # which takes minutes if the kernels must be compiled
        from search.searches.tasks import warm_up

        try:
            warm_up()
        except OSError as error:  # it writes a file, and the disk may be full
            logging.warning("The first search will be slow: %s", error)
    threading.Thread(target=_let_go_of_deleted_files, daemon=True).start()


def _let_go_of_deleted_files() -> None:
    from indexing.engine.segment import close_deleted

    while True:
        time.sleep(CLOSE_DELETED_SECONDS)
        close_deleted()
