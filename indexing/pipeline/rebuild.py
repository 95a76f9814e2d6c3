"""Replaces forests of an older format, in the background and one at a time.

The forests' rows are the whole backlog. A replacement is of the current format whatever becomes
of it, so one that fails or is cancelled is not queued again.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import library
from indexing.jobs.models import Job
from indexing.models import Forest, IndexJob, Segment, Video
from indexing.storage import original_path

DAMAGED_ORIGINAL = (
    "Its index was not rebuilt, as the server's copy is missing or damaged. "
    "Add the same footage again."
)


def backlog() -> QuerySet[Forest]:
    """The outdated forests that searches read and that have no replacement, newest video first.

    One that is half built joins them when it is finished. One that a user cancelled does not.
    """
    own = Forest.objects.filter(video=OuterRef("video"), profile=OuterRef("profile"))
    replacements = own.filter(Q(format_version__gte=FORMAT_VERSION) | Q(finished=None))
    ready = Q(status=Forest.Status.READY)
    serves_in_part = Q(_has_segments(), ~Exists(own.filter(ready)), status=Forest.Status.FAILED)
    # A video's forests keep their order, as the newest gives it its status.
    return (
        _outdated()
        .filter(ready | serves_in_part, ~Exists(replacements))
        .order_by("-video_id", "pk")
    )


def rebuild_next() -> None:
    """Queue one replacement if no other work waits, so that new footage is behind one at most."""
    if not _outdated().exists():
        return
    unbegun = _outdated().filter(~_has_segments(), finished=None)
    if unbegun.exists():
        unbegun.update(format_version=FORMAT_VERSION)  # all that it will hold is yet to be written
    if forest := _next():
        is_sound = _has_whole_originals(forest.video)  # before the database is locked
        with transaction.atomic():
            if _next() == forest:  # unless another host came first
                _replace(forest, is_sound)


def _outdated() -> QuerySet[Forest]:
    return Forest.objects.filter(format_version__lt=FORMAT_VERSION)


def _has_segments() -> Exists:
    return Exists(Segment.objects.filter(forest=OuterRef("pk")))


def _next() -> Forest | None:
    waiting = Q(status=Job.Status.QUEUED) | Q(step=IndexJob.Step.SURVEY)
    return None if IndexJob.objects.unfinished().filter(waiting).exists() else backlog().first()


def _has_whole_originals(video: Video) -> bool:
    """By their sizes alone, since the supervisor has no time to read them."""
    own = video.stills if video.is_stills else Video.objects.filter(pk=video.pk)
    files = ((original_path(sha256), size) for sha256, size in own.values_list("sha256", "size"))
    try:
        return all(path.stat().st_size == size for path, size in files)
    except OSError:
        return False


def _replace(old: Forest, is_sound: bool) -> None:
    video = old.video
    trained = old.jobs.filter(step=IndexJob.Step.TRAIN).order_by("first_frame")
    slices = [range(job.first_frame, job.end_frame) for job in trained]
    # A stopped attempt at another rate or other settings must not hand them on.
    library.delete_forests(video.forests.filter(profile=old.profile).exclude(pk=old.pk))
    new = library.add_forest(video, old.profile)
    if not is_sound:  # what is left of the footage would replace an index of all of it
        new.status, new.error, new.finished = Forest.Status.FAILED, DAMAGED_ORIGINAL, timezone.now()
        new.save()
    elif sum(map(len, slices)) == video.frame_count:
        # No survey, which might find other times, and so change them and drop the old forest.
        for frames in slices:
            new.jobs.create(
                step=IndexJob.Step.TRAIN, first_frame=frames.start, end_frame=frames.stop
            ).enqueue()
    else:
        new.jobs.create(step=IndexJob.Step.SURVEY).enqueue()
