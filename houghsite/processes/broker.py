"""django-q2's database broker, fitted to several hosts.

It goes by the database's clock, outlasts a restart of the database, and has an idle cluster prove
that a message still gets all the way to one of its own workers.
"""

import logging
import time
import uuid
from datetime import timedelta
from functools import cached_property
from typing import Any

from django import db
from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.signing import SignedPackage

logger = logging.getLogger(__name__)

PROBES_PER_SILENCE = 5
RECONNECT_SECONDS = 2


class Broker(ORM):
    _probe_due = 0.0

    def _waiting(self) -> QuerySet[Any]:
        return self.get_connection().filter(key=self.list_key, lock__lte=Now())

    @cached_property
    def _first_waiting_sql(self) -> tuple[str, Any]:
        """Written once: an idle cluster asks many times a second, and writing costs the most."""
        first = self._waiting().order_by("pk").values_list("pk", "payload")[:1]
        return first.query.sql_with_params()

    def _first_waiting(self) -> tuple[int, str] | None:
        db.close_old_connections()
        with db.connection.cursor() as cursor:
            cursor.execute(*self._first_waiting_sql)
            return cursor.fetchone()

    def queue_size(self) -> int:
        return self._waiting().count()

    def enqueue(self, task: str) -> int:
        key = self.list_key or Conf.CLUSTER_NAME
        return self.get_connection().create(key=key, payload=task, lock=Now()).pk

    def dequeue(self) -> list[tuple[int | None, str]]:
        try:
            if message := self._first_waiting():
                later = Now() + timedelta(seconds=Conf.RETRY)
                is_taken = self._waiting().filter(pk=message[0]).update(lock=later)
                return [message] if is_taken else []
        except db.Error as error:
            logger.warning("Could not read the %s queue: %s", self.list_key, error)
            time.sleep(RECONNECT_SECONDS)
            return []
        if time.monotonic() > self._probe_due:
            self._probe_due = time.monotonic() + settings.SILENCE_SECONDS / PROBES_PER_SILENCE
            return [(None, self._probe())]
        time.sleep(Conf.POLL)
        return []

    def _probe(self) -> str:
        """It is never in the database, where another cluster could take it."""
        call = {"func": "indexing.jobs.heartbeat.beat", "args": [self.list_key], "kwargs": {}}
        names = {"id": uuid.uuid4().hex, "name": "probe"}
        return SignedPackage.dumps({**call, **names, "started": timezone.now()})
