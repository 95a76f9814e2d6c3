"""Background work that survives lost messages, doubled messages and killed workers.

The job's row is the truth, and a message carries only its id. A worker claims the row with a
lease, which a heartbeat renews. Only the holder of the lease's token can record a result.
"""

import logging
import os
import socket
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from django.db import DatabaseError, connection, models, transaction
from django.db.models import F, Q
from django.utils import timezone
from django_q.tasks import async_task

from indexing import pulse
from indexing.media.errors import UnreadableMedia

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
HEARTBEAT_SECONDS = 1
MAX_ATTEMPTS = 3

AnyJob = TypeVar("AnyJob", bound="Job")


def holder_name(pid: int) -> str:
    return f"{socket.gethostname()}:{pid}"


# Set before a cluster forks, so that all its workers go by the name that the supervisor knows.
HOLDER = holder_name(os.getpid())


class JobFailed(Exception):
    """Trying again would not help. The message is for the user."""


class LeaseLost(Exception):
    """The job was deleted, or is now another worker's."""


class JobQuerySet(models.QuerySet[AnyJob]):
    def unfinished(self) -> Self:
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def claimable(self) -> Self:
        lapsed = Q(status=Job.Status.RUNNING, lease_expires__lte=timezone.now())
        return self.filter(Q(status=Job.Status.QUEUED) | lapsed).order_by("created")

    def held_by(self, holder: str) -> Self:
        return self.filter(status=Job.Status.RUNNING, holder=holder)

    def expire(self) -> None:
        """Free the jobs for another attempt."""
        self.update(status=Job.Status.QUEUED, token=None, progress=0)

    def hand_back(self) -> None:
        """Free jobs that were stopped on purpose, which does not count as an attempt."""
        self.update(status=Job.Status.QUEUED, token=None, progress=0, attempts=F("attempts") - 1)

    def cancel(self) -> int:
        """End the unfinished jobs. A worker that has one learns of it at its next heartbeat."""
        ended = {"status": Job.Status.CANCELLED, "finished": timezone.now()}
        return self.unfinished().update(token=None, **ended)


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    queue: ClassVar[str]
    task: ClassVar[str]  # the dotted name of a function that takes the job's id

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    token = models.UUIDField(null=True, editable=False)
    holder = models.CharField(max_length=300, blank=True)
    lease_expires = models.DateTimeField(null=True, editable=False)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    finished = models.DateTimeField(null=True, editable=False)

    objects = JobQuerySet.as_manager()

    class Meta:
        abstract = True

    def enqueue(self) -> None:
        """The broker is the same database, so the message commits with the row or not at all."""
        async_task(self.task, self.pk, cluster=self.queue)


class Lease(Generic[AnyJob]):
    """One worker's exclusive right to one attempt at a job."""

    def __init__(self, job: AnyJob, on_finish: Callable[[AnyJob], None] | None) -> None:
        self.job = job
        self._on_finish = on_finish
        self._row = type(job).objects.filter(pk=job.pk, token=job.token)
        self._progress = 0.0
        self._lost = False

    def report(self, progress: float) -> None:
        """Leave the progress for the next heartbeat. Raises LeaseLost if the work is in vain."""
        self._progress = progress
        if self._lost:
            raise LeaseLost

    @contextmanager
    def writing(self, **fields: Any) -> Iterator[None]:
        """A transaction that runs only while the lease holds, and sets fields of the job."""
        with transaction.atomic():
            self._renew(**fields)
            yield

    @contextmanager
    def finishing(self, **fields: Any) -> Iterator[None]:
        """Like `writing`, and the job is done when the transaction commits."""
        ended = {"status": Job.Status.DONE, "progress": 1, "finished": timezone.now()}
        with self.writing(token=None, **(ended | fields)):
            yield
            if self._on_finish:
                self._on_finish(self.job)

    def fail(self, error: str) -> None:
        with self.finishing(status=Job.Status.FAILED, error=error):
            pass

    def retry(self) -> None:
        self._row.expire()
        self.job.enqueue()

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        ended = threading.Event()
        heart = threading.Thread(target=self._beat_until, args=[ended], daemon=True)
        heart.start()
        try:
            yield
        finally:
            ended.set()
            heart.join()

    def _renew(self, **fields: Any) -> None:
        if not self._row.update(lease_expires=_lease_end(), **fields):
            self._lost = True
            raise LeaseLost

    def _beat_until(self, ended: threading.Event) -> None:
        with suppress(LeaseLost):
            while not ended.wait(HEARTBEAT_SECONDS):
                if os.environ.get("Q_CLUSTER_NAME"):  # a busy cluster cannot answer messages
                    pulse.beat(self.job.queue)
                try:
                    self._renew(progress=self._progress)
                except DatabaseError as error:
                    logger.warning("Could not renew a lease: %s", error)
        connection.close()


def _lease_end() -> datetime:
    return timezone.now() + LEASE


def claim(
    model: type[AnyJob], pk: object, on_finish: Callable[[AnyJob], None] | None = None
) -> Lease[AnyJob] | None:
    """Take the job if it is free. The attempt counts from here, so a crash counts too.

    `on_finish` runs inside the transaction that marks the job done or failed.
    """
    token = uuid.uuid4()
    row = model.objects.filter(pk=pk)
    row.claimable().update(
        status=Job.Status.RUNNING,
        token=token,
        holder=HOLDER,
        lease_expires=_lease_end(),
        attempts=F("attempts") + 1,
    )
    job = row.filter(token=token).first()
    return Lease(cast(AnyJob, job), on_finish) if job else None


def attempt(lease: Lease[AnyJob], work: Callable[[Lease[AnyJob]], None]) -> None:
    """Run `work`, which ends with `lease.finishing`, and record any other outcome."""
    with suppress(LeaseLost), lease.kept_alive():
        if lease.job.attempts > MAX_ATTEMPTS:
            lease.fail(f"The worker crashed or was killed in each of {MAX_ATTEMPTS} attempts.")
            return
        try:
            work(lease)
        except LeaseLost:
            raise
        except (JobFailed, UnreadableMedia) as error:
            lease.fail(str(error))
        except Exception as error:
            with lease.writing():  # errors that come of being deleted are not worth logging
                logger.exception("Attempt %d at %s failed.", lease.job.attempts, lease.job)
            if lease.job.attempts < MAX_ATTEMPTS:
                lease.retry()
            else:
                lease.fail(f"Failed {MAX_ATTEMPTS} times: {_cause(error)}")


def _cause(error: Exception) -> str:
    # An OSError's full text would show users the server's paths.
    return getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
