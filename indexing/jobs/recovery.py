"""Frees the jobs of workers that have died or were stopped."""

import logging

from indexing.jobs import crash_log
from indexing.jobs.disk_space import WAITING_FOR_SPACE
from indexing.jobs.models import Job, job_models

logger = logging.getLogger(__name__)


def free_abandoned(stopped_holder: str | None = None) -> None:
    """Free the jobs of this host's dead workers, without waiting for their leases to lapse."""
    for crash in crash_log.crashes():
        if crash.traceback:
            logger.error("%s\n%s", crash.cause, crash.traceback)
        for model in job_models():
            row = model.objects.filter(status=Job.Status.RUNNING, token=crash.token)
            if not (job := row.first()) or (job.holder == stopped_holder and not crash.cause):
                continue
            if crash.cause == WAITING_FOR_SPACE:
                row.wait_for_space()
            else:
                row.expire(error=crash.cause)
                job.enqueue()


def release(holder: str) -> None:
    """Free the jobs of workers that were stopped together. Only those at fault lose an attempt."""
    free_abandoned(holder)
    for model in job_models():
        held = model.objects.held_by(holder)
        held.claimable().expire()  # its heartbeat had stopped, so it may be why they were stopped
        held.hand_back()
