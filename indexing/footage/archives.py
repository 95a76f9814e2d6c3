"""A zip is unpacked and added as the folder that it holds. It is kept too, as it was received."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from indexing.cases import audit
from indexing.footage import originals
from indexing.footage.library import Details, Refused, add_forest, receiving_case, tidy_folder
from indexing.footage.uploads import SPARE_BYTES
from indexing.media.errors import UnreadableMedia
from indexing.media.zips import unpack
from indexing.models import Forest, Video
from indexing.storage import (
    Received,
    locked,
    original_path,
    scratch_folder,
    sync_files,
    sync_folder,
)

_FAULTS_NAMED = 5


class NoFootage(Refused):
    pass


@contextmanager
def unpacked(archive: Received) -> Iterator[tuple[Path, list[str]]]:
    """A folder that is named as the zip is, and why any of its files are not there."""
    with scratch_folder() as scratch:
        room = (shutil.disk_usage(scratch).free - SPARE_BYTES) // 2  # adding makes another copy
        (scratch / "zip").mkdir()
        folder = scratch / "zip" / "zip"
        try:
            faults = unpack(archive.path, folder, room)
        except UnreadableMedia as error:
            raise Refused(str(error)) from error
        name = archive.name.replace("/", " ").strip(". ").encode()[-200:].decode(errors="ignore")
        yield folder.rename(folder.with_name(name or "zip")), faults


def keep_archive(
    archive: Received, ids: list[int], faults: list[str], details: Details
) -> list[tuple[Video, bool]]:
    """If it has `faults`, they make a failed source, so that no search passes over them."""
    sync_files([archive.path])
    with locked("originals"), transaction.atomic():
        failed = [_failed_source(archive, faults, details)] if faults else []
        for video in Video.objects.filter(pk__in=ids, archive_sha256=""):
            video.archive_sha256 = archive.sha256
            video.save(update_fields=["archive_sha256"])
            audit.record_video(details.user, "changed", video, from_zip=archive.name)
        if not any(originals.unused([archive.sha256])):
            originals.keep(archive, [])
            sync_folder(original_path(archive.sha256).parent)
    return failed


def _failed_source(archive: Received, faults: list[str], details: Details) -> tuple[Video, bool]:
    fields = {"kind": Video.Kind.VIDEO, "size": archive.size, "added_by": details.user}
    video, is_new = receiving_case(details).videos.get_or_create(
        name=archive.name,
        sha256=archive.sha256,
        defaults={**fields, "folder": tidy_folder(details.folder)},
    )
    if is_new:
        audit.record_video(details.user, "added", video)
    forest = add_forest(video, details.profile)
    forest.status, forest.finished = Forest.Status.FAILED, timezone.now()
    forest.error = " ".join(
        [f"{len(faults):,} file(s) in the zip cannot be unpacked.", *faults[:_FAULTS_NAMED]]
    )
    forest.save()
    return video, is_new
