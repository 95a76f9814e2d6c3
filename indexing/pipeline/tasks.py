"""Runs an index job, which is one step of the pipeline."""

from indexing.footage.index_folders import building
from indexing.jobs import leases
from indexing.jobs.leases import Lease
from indexing.models import IndexJob
from indexing.pipeline.forest import train_slice, update_forest
from indexing.pipeline.survey import survey_footage


def run_job(pk: int) -> None:
    """Do the job if nobody else has it. Workers and `ingest` both call this."""
    if lease := leases.claim(IndexJob, pk, on_finish=update_forest):
        leases.attempt(lease, _work)


def _work(lease: Lease[IndexJob]) -> None:
    forest = lease.job.forest
    with building(forest):
        if lease.job.step == IndexJob.Step.SURVEY:
            survey_footage(lease, forest.video)
        else:
            train_slice(lease, forest)
