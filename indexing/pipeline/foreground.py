"""Indexes footage without a cluster, for commands that return when it is searchable."""

from collections.abc import Callable, Collection

from django.conf import settings

from indexing.footage.visits import lacking_visits, start_if_lacking
from indexing.jobs.foreground import run_in_process, run_in_workers
from indexing.jobs.models import Job, JobQuerySet
from indexing.models import ClockJob, IndexJob, RecheckJob, Video, VisitJob
from indexing.networks import store


def index_videos(
    video_ids: Collection[int],
    on_progress: Callable[[], None] = lambda: None,
    *,
    fork: bool = False,
) -> None:
    """Raises Stopped. A program that calls a command may have threads, and then must not fork."""
    videos = Video.objects.and_parts_of(video_ids)
    jobs: list[JobQuerySet] = [
        # The largest go first, so that the workers finish together.
        IndexJob.objects.filter(forest__video__in=videos).order_by("-forest__video__size"),
        RecheckJob.objects.filter(video__in=videos),
    ]
    (run_in_workers if fork else run_in_process)(jobs, on_progress)


def read_clocks(video_ids: Collection[int], *, fork: bool = False) -> None:
    """Likewise. A clock may correct a frame rate, and the video is then indexed again."""
    if settings.READ_CLOCKS:
        jobs = ClockJob.objects.filter(video__in=Video.objects.and_parts_of(video_ids))
        (run_in_workers if fork else run_in_process)([jobs])
        index_videos(video_ids, fork=fork)


def index_visits(
    video_ids: Collection[int],
    on_progress: Callable[[], None] = lambda: None,
    *,
    fork: bool = False,
) -> None:
    """Likewise, once their forests are finished. Without the models it does nothing."""
    jobs = VisitJob.objects.filter(index__video__in=video_ids)
    # An index that was begun before an upgrade is dropped by its next job, and is then lacking.
    lacking = lacking_visits().filter(pk__in=video_ids)
    while not store.missing() and (lacking.exists() or jobs.unfinished().exists()):
        for video in lacking.all():
            start_if_lacking(video)
        (run_in_workers if fork else run_in_process)([jobs], on_progress)


def forgive_attempts(video_ids: Collection[int]) -> None:
    """Whoever runs a command again wants the work done, however often earlier runs were killed."""
    videos = Video.objects.and_parts_of(video_ids)
    kinds: list[JobQuerySet] = [
        IndexJob.objects.filter(forest__video__in=videos),
        VisitJob.objects.filter(index__video__in=videos),
        ClockJob.objects.filter(video__in=videos),
    ]
    for jobs in kinds:
        jobs.filter(status=Job.Status.QUEUED).update(attempts=0, error="", lease_expires=None)
