"""Work that an upgrade leaves behind."""

from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef

from indexing.jobs.models import Job, JobQuerySet
from indexing.models.forests import Forest, IndexJob


class RecheckJob(Job):
    """A look at stored footage for what an earlier version left unread. Migrations make these."""

    queue = "indexing"
    task = "indexing.pipeline.recheck.run_job"

    video = models.ForeignKey("indexing.Video", models.CASCADE, related_name="rechecks")

    def __str__(self) -> str:
        return f"recheck {self.pk} of video {self.video_id}"

    @classmethod
    def due(cls) -> JobQuerySet[Any]:
        """Not while its video is being indexed, nor while someone has stopped that."""
        jobs = IndexJob.objects.unfinished().filter(forest__video=OuterRef("video"))
        cancelled = Forest.objects.filter(video=OuterRef("video"), status=Forest.Status.CANCELLED)
        return cls.objects.claimable().filter(~Exists(jobs), ~Exists(cancelled))
