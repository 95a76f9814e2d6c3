"""The third step: watch each slice for people and vehicles, and join what was seen into visits.

The tracker is imported under a lease, whose heartbeat goes on however slow a busy host makes that.
"""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone
from django_q.tasks import async_task

from indexing.atomic_write import atomic_write
from indexing.footage.frames import load_survey, require_survey
from indexing.footage.index_folders import building, delete_indexes, remove_folders
from indexing.footage.surveys import require_original
from indexing.jobs import leases
from indexing.jobs.leases import JobFailed, Lease, LeaseLost
from indexing.media.timing import clock
from indexing.models import VisitIndex, VisitJob
from indexing.networks.store import ModelsUnavailable
from indexing.pipeline.rebuild import DAMAGED_ORIGINAL, has_whole_originals
from indexing.pipeline.stills import still_slices
from indexing.pipeline.visit_rows import write_visits
from indexing.spans import joined_spans
from indexing.storage import has_hash, sync_folder

if TYPE_CHECKING:
    from indexing.tracking.visits import FoundVisit

STILLS_PER_SLICE = 20
LARGE_CASE = 1000  # visits, whose gallery is worth making before a search waits for it

Step = VisitJob.Step


def run_job(pk: int) -> None:
    """Do the job if nobody else has it. Workers and `ingest` both call this."""
    if lease := leases.claim(VisitJob, pk, on_finish=_update_index):
        leases.attempt(lease, _work)


def _work(lease: Lease[VisitJob]) -> None:
    index = lease.job.index
    if not index.is_current:  # begun before an upgrade, so its slices may be of another form
        with lease.writing():
            delete_indexes([index])
        raise LeaseLost
    steps = {Step.PLAN: _plan, Step.WATCH: _watch, Step.JOIN: _join}
    try:
        with building(index):
            steps[Step(lease.job.step)](lease, index)
    except ModelsUnavailable as error:
        raise JobFailed(str(error)) from error


def _plan(lease: Lease[VisitJob], index: VisitIndex) -> None:
    from indexing.tracking import visits as tracker

    video = index.video
    if video.ready_visits and not has_whole_originals(video):
        raise JobFailed(DAMAGED_ORIGINAL)  # what is left would replace an index of all of it
    if video.is_stills:
        slices = still_slices(require_survey(video), STILLS_PER_SLICE)
    else:
        require_original(video)
        slices = tracker.slices(load_survey(video))
    with lease.finishing():
        jobs = VisitJob.objects.bulk_create(
            VisitJob(
                index=index,
                step=Step.WATCH,
                first_frame=frames.start,
                end_frame=frames.stop,
                created=index.created,  # so that videos are finished one after another
            )
            for frames in slices
        )
        # The supervisor sends the rest as their turn comes, so none waits behind a long video's.
        for job in jobs[: settings.CLUSTERS[VisitJob.queue]["workers"]]:
            job.enqueue()


def _watch(lease: Lease[VisitJob], index: VisitIndex) -> None:
    from indexing.pipeline.visit_stills import watch_stills
    from indexing.tracking import visits as tracker

    job, video = lease.job, index.video
    if video.is_stills:
        result, job.unread = watch_stills(lease, video, job.frames)
    else:
        require_original(video)
        result = tracker.watch_slice(video.original, load_survey(video), job.frames, lease.report)
    job.sha256 = hashlib.sha256(result).hexdigest()
    with atomic_write(job.result_path) as partial:
        partial.write_bytes(result)
    sync_folder(job.result_path.parent)
    with lease.finishing(sha256=job.sha256, unread=job.unread):
        pass


def _join(lease: Lease[VisitJob], index: VisitIndex) -> None:
    slices = list(index.jobs.filter(step=Step.WATCH).order_by("first_frame"))
    done = [job for job in slices if _is_done(job)]
    if faulty := [job for job in done if not has_hash(job.result_path, job.sha256)]:
        with lease.writing():  # as after a restore from a backup that was made meanwhile
            lease.job.delete()
            for job in faulty:
                index.jobs.filter(pk=job.pk).expire(attempts=0, finished=None)
                job.enqueue()
        raise LeaseLost
    _note_what_is_missing(index, slices)
    publish(lease, index, _found(lease, index, slices))


def publish(lease: Lease[VisitJob], index: VisitIndex, found: Iterable["FoundVisit"]) -> None:
    """Store the visits, and put the index in the place of the video's last."""
    write_visits(lease, index, found)
    with lease.finishing():
        delete_indexes(index.video.visit_indexes.exclude(pk=index.pk))
        index.status, index.error, index.finished = VisitIndex.Status.READY, "", timezone.now()
        index.save()
        index.jobs.filter(step=Step.WATCH, status=VisitJob.Status.DONE).delete()
        case = index.video.case_id
        counts = VisitIndex.objects.usable().filter(video__case=case).values_list("visit_count")
        if sum(count for (count,) in counts) >= LARGE_CASE:
            async_task("search.searches.galleries.prepare_galleries", case, cluster=VisitJob.queue)
    _remove_all_but_vectors(index)


def _is_done(job: VisitJob) -> bool:
    return job.status == VisitJob.Status.DONE


def _found(
    lease: Lease[VisitJob], index: VisitIndex, slices: list[VisitJob]
) -> Iterator["FoundVisit"]:
    """Nobody is followed across a slice that failed."""
    from indexing.pipeline.visit_stills import visits_of_stills
    from indexing.tracking import visits as tracker
    from indexing.tracking.chunk_file import camera_moved

    def read(job: VisitJob) -> bytes:
        lease.report(job.first_frame / slices[-1].end_frame)
        result = job.result_path.read_bytes()
        if index.camera_moved is None and not index.video.is_stills:
            index.camera_moved = camera_moved(result)
        return result

    for is_done, run in groupby(slices, _is_done):
        if is_done and index.video.is_stills:
            yield from visits_of_stills(map(read, run))
        elif is_done:
            yield from tracker.join_slices(load_survey(index.video), map(read, run))


def _note_what_is_missing(index: VisitIndex, slices: list[VisitJob]) -> None:
    video, failed = index.video, [job for job in slices if not _is_done(job)]
    unread = [[frame, frame + 1] for job in slices for frame in job.unread]
    index.unread_frames = joined_spans(unread + [[j.first_frame, j.end_frame] for j in failed])
    if video.is_stills:
        if not (count := sum(end - first for first, end in index.unread_frames)):
            return
        if count == video.frame_count:
            raise JobFailed(failed[0].error if failed else "No picture could be read.")
        missed = f"{count:,} picture(s)"
    else:
        spans = [span for job in failed for span in load_survey(video).recorded_spans(job.frames)]
        index.lost = joined_spans([*video.lost, *spans])
        if not spans:
            return
        missed = f"{sum(b - a for a, b in spans):.1f} s, the first of it at {clock(spans[0][0])}"
    cause = failed[0].error if failed else "They cannot be read."
    index.warnings = [f"People and vehicles were not looked for in {missed}. {cause}"]


def _remove_all_but_vectors(index: VisitIndex) -> None:
    remove_folders(index.folder / "slices")
    for path in {*index.folder.glob("*")} - {index.vectors_path}:
        path.unlink(missing_ok=True)


def _update_index(job: VisitJob) -> None:
    """After the last slice, queue the join. If there is nothing to join, the index has failed."""
    row = VisitIndex.objects.filter(pk=job.index_id, finished=None)
    jobs = VisitJob.objects.filter(index=job.index_id)
    if not row.update(error="") or jobs.unfinished().exists():
        return
    if job.step == Step.WATCH and jobs.filter(step=Step.WATCH, status=job.Status.DONE).exists():
        jobs.create(index=job.index, step=Step.JOIN, created=job.index.created).enqueue()
    else:
        error = jobs.get(pk=job.pk).error
        row.update(status=VisitIndex.Status.FAILED, error=error, finished=timezone.now())
