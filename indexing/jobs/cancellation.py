"""Cancelling a job, and trying one again that failed or was cancelled."""

from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from indexing.jobs.models import Job, JobQuerySet

STOPPED = [Job.Status.FAILED, Job.Status.CANCELLED]


@transaction.atomic
def retry_jobs(jobs: JobQuerySet) -> int:
    """Queue those that failed or were cancelled, with all their attempts before them."""
    stopped = list(jobs.filter(status__in=STOPPED))
    for job in stopped:
        jobs.filter(pk=job.pk).expire(error="", attempts=0, finished=None)
        job.enqueue()
    return len(stopped)


@transaction.atomic
def cancel_job(user: User | AnonymousUser, job: Job) -> bool:
    """Says whether it was still to finish."""
    if cancelled := _row(job).cancel(f"The {job._meta.verbose_name} was cancelled."):
        job.on_cancel()
        job.log(user, "cancelled")
    return bool(cancelled)


@transaction.atomic
def retry_job(user: User | AnonymousUser, job: Job, **details: Any) -> bool:
    """Says whether it had stopped. It starts over. The `details` are for the log."""
    if retried := retry_jobs(_row(job)):
        job.on_retry()
        job.log(user, "retried", **details)
    return bool(retried)


def _row(job: Job) -> JobQuerySet:
    return type(job).objects.filter(pk=job.pk)
