"""Cancelling a video's indexing, and trying it again."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from indexing.cases import audit
from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import library, visits
from indexing.footage.frames import load_survey
from indexing.footage.index_folders import cancel_index, resume_index
from indexing.jobs.cancellation import STOPPED
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, Video, VisitIndex
from indexing.networks import store


@transaction.atomic
def cancel_indexing(user: User | AnonymousUser | None, video: Video) -> bool:
    """Stop work on every forest, and say whether there was any. Finished slices stay searchable."""
    forests = list(video.forests.filter(finished=None))
    for forest in forests:
        cancel_index(forest, "Indexing was cancelled.")
    if forests:
        audit.record_video(user, "cancelled", video)
    return bool(forests)


@transaction.atomic
def retry_indexing(user: User | AnonymousUser | None, video: Video) -> bool:
    """Carry on with every forest that stopped, and say whether there was any."""
    forests = list(video.forests.filter(status__in=STOPPED))
    for forest in forests:
        if not (_can_resume(forest) and resume_index(forest)):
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


@transaction.atomic
def cancel_visits(user: User | AnonymousUser | None, video: Video) -> bool:
    """Stop looking for people and vehicles, or waiting to. Says whether that was still to end."""
    video = Video.objects.with_forests().get(pk=video.pk)
    if visits.progress_of(video).status not in (Forest.Status.QUEUED, Forest.Status.INDEXING):
        return False
    index = video.visit_indexes.filter(finished=None).first() or visits.start_visits(video)
    cancel_index(index, "The indexing of people and vehicles was cancelled.")
    audit.record_video(user, "cancelled", video, index="visits")
    return True


@transaction.atomic
def retry_visits(user: User | AnonymousUser | None, video: Video) -> bool:
    """Says whether they had stopped, or had left out a slice that failed."""
    index = video.visit_indexes.order_by("pk").last()
    if index is None or not index.finished or store.missing():
        return False
    if index.status != VisitIndex.Status.READY:
        visits.resume_visits(index)
    elif visits.has_failed_slices(index):
        visits.start_visits(video)
    else:
        return False
    audit.record_video(user, "retried", video, index="visits")
    return True
