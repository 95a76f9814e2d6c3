"""The row that every kind of job has. It is the truth: a message carries only its id."""

from datetime import timedelta
from typing import Any, ClassVar, Self, TypeVar

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.db.models import Expression, F, Q
from django.db.models.functions import Greatest, Now
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.tasks import async_task

from indexing.jobs.disk_space import WAITING_FOR_SPACE

AnyJob = TypeVar("AnyJob", bound="Job")


class JobQuerySet(models.QuerySet[AnyJob]):
    def unfinished(self) -> Self:
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def claimable(self) -> Self:
        """A running job is free when its lease lapses, and a postponed one when its wait ends."""
        is_due = Q(lease_expires=None) | Q(lease_expires__lte=Now())
        return self.unfinished().filter(is_due).order_by(*self.query.order_by, "created")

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
        self.hand_back(error=WAITING_FOR_SPACE, lease_expires=lease_end(0.5))

    def cancel(self, error: str = "") -> int:
        """End the unfinished jobs. A worker that has one learns of it at its next heartbeat."""
        ended = {"status": Job.Status.CANCELLED, "finished": timezone.now()}
        return self.unfinished().update(token=None, lease_expires=None, error=error, **ended)


class Job(models.Model):
    """A subclass that sets `queue` and `task` is all that a new kind of job needs."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    queue: ClassVar[str]  # a key of QUEUES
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

    @classmethod
    def due(cls) -> JobQuerySet[Any]:
        """Those that a cluster may take now. A kind that gives way to other work narrows this."""
        return cls.objects.claimable()

    def enqueue(self) -> None:
        """The broker is the same database, so the message commits with the row or not at all."""
        async_task(f"{__name__}.deliver", self._meta.label, self.pk, cluster=self.queue)

    def run(self) -> None:
        """Do it in this process, unless another worker has it."""
        import_string(self.task)(self.pk)

    def log(self, user: User | AnonymousUser | None, action: str, **details: Any) -> None:
        """Add to the audit log. This and the next two are for jobs that users cancel and retry."""

    def on_cancel(self) -> None:
        """Runs in the transaction that cancels it."""

    def on_retry(self) -> None:
        """Runs in the transaction that queues it again."""


def deliver(model: str, pk: object) -> None:
    """What every message calls, so that a task can move while messages wait."""
    kind = apps.get_model(model)
    if kind.due().filter(pk=pk).exists():  # or else the supervisor sends it again when it is
        kind(pk=pk).run()


def lease_end(leases: float = 1) -> Expression:
    """By the database's clock, since those of hosts may differ."""
    return Now() + timedelta(seconds=leases * settings.LEASE_SECONDS)


def job_models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]
