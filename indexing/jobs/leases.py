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
from typing import IO, Any, Generic, cast

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F
from django.utils import timezone

from indexing.jobs import crash_log, heartbeat
from indexing.jobs.disk_space import is_for_lack_of_space
from indexing.jobs.models import AnyJob, Job, lease_end
from indexing.media.errors import UnreadableMedia

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
MAX_FAULTS = 3  # from this attempt on, an error, a crash or a hang is final
MAX_ATTEMPTS = 10  # a kill says little about the job, but may mean that it exhausts the memory


class JobFailed(Exception):
    """Trying again would not help. The message is for the user."""


class LeaseLost(Exception):
    """The job was deleted, or is now another worker's."""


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
    def kept_alive(self, log: IO[str]) -> Iterator[None]:
        ended = threading.Event()
        crash_log.end_process_after(settings.STALL_SECONDS, log)
        heart = threading.Thread(target=self._beat_until, args=[ended, log], daemon=True)
        heart.start()
        try:
            yield
        finally:
            ended.set()
            heart.join()

    def _renew(self, **fields: Any) -> None:
        if not self._row.update(**({"lease_expires": lease_end()} | fields)):
            self._lost = True
            raise LeaseLost

    def _beat_until(self, ended: threading.Event, log: IO[str]) -> None:
        with suppress(LeaseLost):
            while not ended.wait(HEARTBEAT_SECONDS):
                allowance, self._allowance = self._allowance, None
                if allowance:
                    crash_log.end_process_after(allowance, log)
                if os.environ.get("Q_CLUSTER_NAME"):  # a busy cluster cannot answer messages
                    heartbeat.beat(self.job.queue)
                try:
                    self._renew(progress=self._progress)
                except Error as error:
                    logger.warning("Could not renew a lease: %s", error)
                    connection.close()  # the database may have been restarted
        connection.close()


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
            holder=heartbeat.OWN_NAME,
            lease_expires=lease_end(),
            attempts=F("attempts") + 1,
        )
    job = row.filter(token=token).first()
    return Lease(cast(AnyJob, job), on_finish) if job else None


def attempt(lease: Lease[AnyJob], work: Callable[[Lease[AnyJob]], None]) -> None:
    """Run `work`, which ends with `lease.finishing`, and record any other outcome."""
    with ExitStack() as stack, suppress(LeaseLost):
        try:
            log = stack.enter_context(crash_log.recording(str(lease.job.token)))
            stack.enter_context(lease.kept_alive(log))
            _give_up_if_due(lease.job)
            work(lease)
        except LeaseLost:
            raise
        except Exception as error:
            _record(lease, error)


def _give_up_if_due(job: Job) -> None:
    if job.attempts > MAX_FAULTS and job.error in (crash_log.CRASHED, crash_log.HUNG):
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


def _cause(error: Exception) -> str:
    # An OSError's full text would show users the server's paths.
    return getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
