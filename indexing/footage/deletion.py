"""Deleting footage. The pages, the API, the admin and the closing of a case all come here."""

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal

from indexing.cases import audit
from indexing.cases.holds import require_no_hold
from indexing.footage import originals
from indexing.footage.index_folders import remove_folders
from indexing.jobs.reserve import using_reserve
from indexing.models import Video
from indexing.storage import galleries_folder, locked, original_path

# Sent with `user` and `video`, in the transaction that is about to delete it.
video_going = Signal()


@using_reserve
@transaction.atomic
def delete_video(video: Video, user: User | None = None) -> None:
    """Delete a video with its sightings, its files, and originals that nothing else uses."""
    if not Video.objects.filter(pk=video.pk).exists():  # a colleague was quicker
        return
    require_no_hold([video.case_id])
    hashes = {video.sha256, video.archive_sha256, *video.stills.values_list("sha256", flat=True)}

    def remove_files() -> None:
        remove_folders(video.index_folder, video.cache_folder, galleries_folder())
        with locked("originals"):
            for sha256 in originals.unused(hashes - {""}):
                original_path(sha256).unlink(missing_ok=True)

    video_going.send(Video, user=user, video=video)
    audit.record_video(user, "deleted", video)
    Video.objects.filter(pk=video.pk).delete()  # `video` keeps its id, in case this is repeated
    transaction.on_commit(remove_files)
