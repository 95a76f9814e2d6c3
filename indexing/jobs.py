"""Background work that survives lost messages, doubled messages and killed workers.

The job's row is the truth, and a message carries only its id. A worker claims the row with a
lease, which a heartbeat renews. Only the holder of the lease's token can record a result.
"""

import logging
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import IO, Any, ClassVar, Generic, Self, TypeVar, cast

from django.apps import apps
from django.conf import settings
from django.db import Error, connection, models, transaction
from django.db.models import Expression, F, Q
from django.db.models.functions import Greatest, Now
from django.utils import timezone
from django_q.tasks import async_task

from indexing import black_box, pulse
from indexing.media.errors import UnreadableMedia
from indexing.space import WAITING_FOR_SPACE, is_for_lack_of_space

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
MAX_FAULTS = 3  # from this attempt on, an error, a crash or a hang is final
MAX_ATTEMPTS = 10  # a kill says little about the job, but may mean that it exhausts the memory

AnyJob = TypeVar("AnyJob", bound="Job")


class JobFailed(Exception):
    """Trying again would not help. The message is for the user."""


class LeaseLost(Exception):
    """The job was deleted, or is now another worker's."""


class JobQuerySet(models.QuerySet[AnyJob]):
    def unfinished(self) -> Self:
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def claimable(self) -> Self:
        """A running job is free when its lease lapses, and a postponed one when its wait ends."""
        is_due = Q(lease_expires=None) | Q(lease_expires__lte=Now())
        return self.unfinished().filter(is_due).order_by("created")

    def postponed(self) -> Self:
        return self.filter(status=Job.Status.QUEUED, lease_expires__gt=Now())

    def held_by(self, holder: str) -> Self:
        return self.filter(status=Job.Status.RUNNING, holder=holder)

    def expire(self, **fields: Any) -> None:
        """Free the jobs for another attempt."""
        freed = {"status": Job.Status.QUEUED, "token": None, "progress": 0, "lease_expires": None}
        self.update(**(freed | fields))

    def hand_back(self, **fields: Any) -> None:
        """Free jobs that were stopped through no fault of theirs, which costs no attempt."""
        self.expire(attempts=Greatest(F("attempts") - 1, 0), **fields)

    def wait_for_space(self) -> None:
        self.hand_back(error=WAITING_FOR_SPACE, lease_expires=_lease_end(0.5))

    def cancel(self, error: str = "") -> int:
        """End the unfinished jobs. A worker that has one learns of it at its next heartbeat."""
        ended = {"status": Job.Status.CANCELLED, "finished": timezone.now()}
        return self.unfinished().update(token=None, lease_expires=None, error=error, **ended)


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
        self._allowance: float | None = None  # seconds until the next report; None once applied

    def report(self, progress: float, extra_seconds: float = 0) -> None:
        """Leave the progress for the next heartbeat. Raises LeaseLost if the work is in vain.

        Work that makes no report for STALL_SECONDS, and `extra_seconds` more, is taken to hang.
        """
        self._progress = progress
        self._allowance = settings.STALL_SECONDS + extra_seconds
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
        with self.writing(token=None, lease_expires=None, **({"error": ""} | ended | fields)):
            yield
            if self._on_finish:
                self._on_finish(self.job)

    def fail(self, error: str) -> None:
        with self.finishing(status=Job.Status.FAILED, error=error):
            pass

    def retry(self, error: str) -> None:
        self._row.expire(error=error)
        self.job.enqueue()

    def wait_for_space(self) -> None:
        self._row.wait_for_space()

    @contextmanager
    def kept_alive(self, box: IO[str]) -> Iterator[None]:
        ended = threading.Event()
        black_box.end_process_after(settings.STALL_SECONDS, box)
        heart = threading.Thread(target=self._beat_until, args=[ended, box], daemon=True)
        heart.start()
        try:
            yield
        finally:
            ended.set()
            heart.join()

    def _renew(self, **fields: Any) -> None:
        if not self._row.update(**({"lease_expires": _lease_end()} | fields)):
            self._lost = True
            raise LeaseLost

    def _beat_until(self, ended: threading.Event, box: IO[str]) -> None:
        with suppress(LeaseLost):
            while not ended.wait(HEARTBEAT_SECONDS):
                allowance, self._allowance = self._allowance, None
                if allowance:
                    black_box.end_process_after(allowance, box)
                if os.environ.get("Q_CLUSTER_NAME"):  # a busy cluster cannot answer messages
                    pulse.beat(self.job.queue)
                try:
                    self._renew(progress=self._progress)
                except Error as error:
                    logger.warning("Could not renew a lease: %s", error)
                    connection.close()  # the database may have been restarted
        connection.close()


def _lease_end(leases: float = 1) -> Expression:
    """By the database's clock, since those of hosts may differ."""
    return Now() + timedelta(seconds=leases * settings.LEASE_SECONDS)


def claim(
    model: type[AnyJob], pk: object, on_finish: Callable[[AnyJob], None] | None = None
) -> Lease[AnyJob] | None:
    """Take the job if it is free. The attempt counts from here, so a crash counts too.

    `on_finish` runs inside the transaction that marks the job done or failed.
    """
    token = uuid.uuid4()
    row = model.objects.filter(pk=pk)
    if not row.claimable().exists():  # most doubled messages end here, without a write
        return None
    with transaction.atomic():  # so not in the middle of one that changes what the job will read
        row.claimable().update(
            status=Job.Status.RUNNING,
            token=token,
            holder=pulse.OWN_NAME,
            lease_expires=_lease_end(),
            attempts=F("attempts") + 1,
        )
    job = row.filter(token=token).first()
    return Lease(cast(AnyJob, job), on_finish) if job else None


def attempt(lease: Lease[AnyJob], work: Callable[[Lease[AnyJob]], None]) -> None:
    """Run `work`, which ends with `lease.finishing`, and record any other outcome."""
    with ExitStack() as stack, suppress(LeaseLost):
        try:
            box = stack.enter_context(black_box.recording(str(lease.job.token)))
            stack.enter_context(lease.kept_alive(box))
            _give_up_if_due(lease.job)
            work(lease)
        except LeaseLost:
            raise
        except Exception as error:
            _record(lease, error)


def _give_up_if_due(job: Job) -> None:
    if job.attempts > MAX_FAULTS and job.error in (black_box.CRASHED, black_box.HUNG):
        raise JobFailed(f"Failed {job.attempts - 1} times: {job.error}")
    if job.attempts > MAX_ATTEMPTS:
        raise JobFailed(
            f"The worker crashed or was killed in each of {MAX_ATTEMPTS} attempts. "
            "The server may have too little memory for it."
        )


def _record(lease: Lease[AnyJob], error: Exception) -> None:
    job = lease.job
    connection.close_if_unusable_or_obsolete()
    if is_for_lack_of_space(error):
        logger.warning("The disk is full, so %s waits.", job)
        lease.wait_for_space()
    elif isinstance(error, JobFailed | UnreadableMedia):
        lease.fail(str(error))
    else:
        with lease.writing():  # errors that come of being deleted are not worth logging
            logger.error("Attempt %d at %s failed.", job.attempts, job, exc_info=error)
        if job.attempts < MAX_FAULTS:
            lease.retry(_cause(error))
        else:
            lease.fail(f"Failed {job.attempts} times: {_cause(error)}")


def job_models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def queues() -> list[str]:
    return list(dict.fromkeys(model.queue for model in job_models()))


def free_abandoned(stopped_holder: str | None = None) -> None:
    """Free the jobs of this host's dead workers, without waiting for their leases to lapse."""
    for wreck in black_box.wrecks():
        if wreck.traceback:
            logger.error("%s\n%s", wreck.cause, wreck.traceback)
        for model in job_models():
            row = model.objects.filter(status=Job.Status.RUNNING, token=wreck.token)
            if not (job := row.first()) or (job.holder == stopped_holder and not wreck.cause):
                continue
            if wreck.cause == WAITING_FOR_SPACE:
                row.wait_for_space()
            else:
                row.expire(error=wreck.cause)
                job.enqueue()


def release(holder: str) -> None:
    """Free the jobs of workers that were stopped together. Only those at fault lose an attempt."""
    free_abandoned(holder)
    for model in job_models():
        held = model.objects.held_by(holder)
        held.claimable().expire()  # its heartbeat had stopped, so it may be why they were stopped
        held.hand_back()


def _cause(error: Exception) -> str:
    # An OSError's full text would show users the server's paths.
    return getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
