"""Cancelling a job, and trying one again that failed or was cancelled."""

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
