"""Indexes footage without a cluster, for commands that return when it is searchable."""

from collections.abc import Callable, Collection

from indexing.jobs.foreground import Jobs, run_in_process, run_in_workers
from indexing.models import IndexJob


def indexing_jobs(video_ids: Collection[int]) -> Jobs:
    """Every kind of job that must end before these videos count as indexed."""
    return [IndexJob.objects.filter(forest__video__in=video_ids)]


def index_videos(
    video_ids: Collection[int],
    on_progress: Callable[[], None] = lambda: None,
    *,
    fork: bool = False,
) -> None:
    """Raises Stopped. A program that calls a command may have threads, and then must not fork."""
    (run_in_workers if fork else run_in_process)(indexing_jobs(video_ids), on_progress)
