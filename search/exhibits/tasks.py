"""The work of an export, which runs on the exports queue."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from indexing.cases import audit
from indexing.footage.index_folders import remove_folders
from indexing.jobs import leases
from indexing.jobs.leases import JobFailed, Lease
from indexing.models import Video
from indexing.networks.store import ModelsUnavailable
from indexing.storage import scratch_folder, sha256_of, sync_files
from search.exhibits.progress import ExportProgress
from search.exhibits.stretches import Stretch, stretches_of
from search.exhibits.writing import work_of_writing, write_exhibit
from search.models import Export, Track
from search.rendering.renderer import plan_for

PLANNING_COST = 10  # of a frame, against that of writing it


def run_job(pk: object) -> None:
    if not (lease := leases.claim(Export, pk)):
        return
    videos = list(Video.objects.filter(pk__in=lease.job.items.values("video")))
    leases.attempt(lease, _export)
    for video in videos:
        if not Video.objects.filter(storage_key=video.storage_key).exists():
            remove_folders(video.cache_folder)  # deleted meanwhile, and a plan may lie there


def _export(lease: Lease[Export]) -> None:
    export, progress = lease.job, ExportProgress(lease)
    progress.maker()
    stretches = stretches_of(export)
    unplanned = [each for each in stretches if export.redact and each.item.plan is None]
    progress.total += PLANNING_COST * sum(len(each.item.frames) for each in unplanned)
    if export.stage == Export.Stage.WRITING:
        progress.total += work_of_writing(export, stretches)
    try:
        _plan(lease, unplanned, progress)
        if export.stage == Export.Stage.WRITING:
            _write(lease, stretches, progress)
        else:
            with lease.finishing():
                pass
    except ModelsUnavailable as error:
        raise JobFailed(f"Nobody can be hidden. {error}") from error


def _plan(lease: Lease[Export], stretches: Sequence[Stretch], progress: ExportProgress) -> None:
    done = 0
    for stretch in stretches:
        work = PLANNING_COST * len(stretch.item.frames)

        def report(share: float, before: int = done, work: int = work) -> None:
            progress.reach(before + share * work)

        stretch.item.plan = plan_for(stretch.shot, report).as_json()
        with lease.writing():
            stretch.item.save(update_fields=["plan"])
        report(1)
        done += work


def _write(lease: Lease[Export], stretches: Sequence[Stretch], progress: ExportProgress) -> None:
    export = lease.job
    with scratch_folder() as scratch:
        is_private = write_exhibit(export, stretches, scratch, progress)
        targets = [export.zip_path, *[export.film_path] * export.film]
        sync_files(scratch / each.name for each in targets)
        made = scratch / export.zip_path.name
        sha256, size = sha256_of(made), made.stat().st_size
        with lease.writing():
            user = progress.maker()
            stretches_of(export)  # a colleague may have rejected one while it was being written
            with lease.finishing(sha256=sha256, size=size, is_private=is_private):
                _log(user, export, stretches, sha256)
                export.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                for target in targets:
                    (scratch / target.name).replace(target)


def _log(user: User, export: Export, stretches: Sequence[Stretch], sha256: str) -> None:
    """Under the search, the subject and each track, so that each one's history shows it."""
    for track in {each.shown for each in stretches if isinstance(each.shown, Track)}:
        track.log(user, "exported", exhibit_sha256=sha256)
    if origin := export.search or export.subject:
        sightings = [each.shown for each in stretches if not isinstance(each.shown, Track)]
        for case in (export.search or export).cases.all():
            hits = [each.pk for each in sightings if each.video.case_id == case.pk]
            audit.record(user, "exported", case, str(origin), hits=hits, sha256=sha256)
