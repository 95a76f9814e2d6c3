"""What forests and indexes of visits have in common: jobs, a status and a folder."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from indexing.jobs.cancellation import retry_jobs
from indexing.jobs.disk_space import WAITING_FOR_SPACE, is_for_lack_of_space
from indexing.jobs.models import Job
from indexing.models import Forest, Video, VisitIndex

Index = Forest | VisitIndex


def delete_indexes(indexes: Iterable[Index]) -> None:
    for index in indexes:
        folder = index.folder
        index.delete()
        transaction.on_commit(partial(remove_folders, folder))


def cancel_index(index: Index, why: str) -> None:
    index.jobs.cancel()
    index.jobs.filter(status=Job.Status.CANCELLED).update(progress=0)
    index.status, index.error, index.finished = Forest.Status.CANCELLED, why, timezone.now()
    index.save(update_fields=["status", "error", "finished"])


def resume_index(index: Index) -> bool:
    """Queue its jobs that stopped, and say whether it had any."""
    if resumed := bool(retry_jobs(index.jobs.all())):
        index.status, index.error, index.finished = Forest.Status.QUEUED, "", None
        index.save(update_fields=["status", "error", "finished"])
    return resumed


@contextmanager
def building(index: Index) -> Iterator[None]:
    """Round each job's work on an index."""
    video, row = index.video, type(index).objects.filter(pk=index.pk)
    row.filter(finished=None).update(status=Forest.Status.INDEXING)
    try:
        index.folder.mkdir(parents=True, exist_ok=True)
        yield
    except Exception as error:
        if is_for_lack_of_space(error):
            row.filter(finished=None).update(error=WAITING_FOR_SPACE)
        raise
    finally:
        # Whoever deleted them may have cleared their folders before our last write.
        if not row.exists():
            remove_folders(index.folder)
            if not Video.objects.filter(storage_key=video.storage_key).exists():
                remove_folders(video.index_folder, video.cache_folder)


def remove_replaced_indexes() -> None:
    """Free the files of indexes whose process was killed just after it deleted their rows."""
    root = settings.DATA_DIR / "index"
    folders = [*root.glob("*/forest-*"), *root.glob("*/visits-*")]
    kept = {forest.folder for forest in Forest.objects.select_related("video")}
    kept |= {index.folder for index in VisitIndex.objects.select_related("video")}
    known = {folder.parent for folder in kept}  # with the wrong database, nothing is known
    remove_folders(*(each for each in folders if each.parent in known and each not in kept))


def remove_folders(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)  # it may never have been made
