"""Cancelling a video's indexing, and trying it again."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.utils import timezone

from indexing.cases import audit
from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import library
from indexing.footage.frames import load_survey
from indexing.jobs.cancellation import STOPPED, retry_jobs
from indexing.jobs.models import Job
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, Video


@transaction.atomic
def cancel_indexing(user: User | AnonymousUser | None, video: Video) -> bool:
    """Stop work on every forest, and say whether there was any. Finished slices stay searchable."""
    forests = list(video.forests.filter(finished=None))
    for forest in forests:
        forest.jobs.cancel()
        forest.jobs.filter(status=Job.Status.CANCELLED).update(progress=0)
        forest.status, forest.error = Forest.Status.CANCELLED, "Indexing was cancelled."
        forest.finished = timezone.now()
        forest.save(update_fields=["status", "error", "finished"])
    if forests:
        audit.record_video(user, "cancelled", video)
    return bool(forests)


@transaction.atomic
def retry_indexing(user: User | AnonymousUser | None, video: Video) -> bool:
    """Carry on with every forest that stopped, and say whether there was any."""
    forests = list(video.forests.filter(status__in=STOPPED))
    for forest in forests:
        if _can_resume(forest) and retry_jobs(forest.jobs.all()):
            forest.status, forest.error, forest.finished = Forest.Status.QUEUED, "", None
            forest.save(update_fields=["status", "error", "finished"])
        else:
            library.start_indexing(video, forest.profile)
    if forests:
        audit.record_video(user, "retried", video)
    return bool(forests)


def _can_resume(forest: Forest) -> bool:
    """Not from outdated slices, nor without the frame table, whose loss may be why it failed."""
    video = forest.video
    if video.survey_sha256:
        try:
            load_survey(video)
        except UnreadableMedia:
            return False
    return forest.format_version == FORMAT_VERSION
