"""Runs an index job, which is one step of the pipeline."""

from indexing.footage.library import remove_folders
from indexing.jobs import leases
from indexing.jobs.disk_space import WAITING_FOR_SPACE, is_for_lack_of_space
from indexing.jobs.leases import Lease
from indexing.models import Forest, IndexJob, Video
from indexing.pipeline.forest import train_slice, update_forest
from indexing.pipeline.survey import survey_footage


def run_job(pk: int) -> None:
    """Do the job if nobody else has it. Workers and `ingest` both call this."""
    if lease := leases.claim(IndexJob, pk, on_finish=update_forest):
        leases.attempt(lease, _work)


def _work(lease: Lease[IndexJob]) -> None:
    forest = lease.job.forest
    video = forest.video
    Forest.objects.filter(pk=forest.pk, finished=None).update(status=Forest.Status.INDEXING)
    try:
        forest.folder.mkdir(parents=True, exist_ok=True)
        if lease.job.step == IndexJob.Step.SURVEY:
            survey_footage(lease, video)
        else:
            train_slice(lease, forest)
    except Exception as error:
        if is_for_lack_of_space(error):
            Forest.objects.filter(pk=forest.pk, finished=None).update(error=WAITING_FOR_SPACE)
        raise
    finally:
        # Whoever deleted them may have cleared their folders before our last write.
        if not Forest.objects.filter(pk=forest.pk).exists():
            remove_folders(forest.folder)
            if not Video.objects.filter(pk=video.pk).exists():
                remove_folders(video.index_folder)
