"""Builds what stored footage lacks, in the background and one index at a time.

That is a forest in place of one of an older format, and then an index of visits for a video that
has none, or one of an older version. The rows are the whole backlog. A replacement is of the
current version whatever becomes of it, so one that fails or is cancelled is not queued again.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import library, visits
from indexing.footage.index_folders import delete_indexes
from indexing.jobs.models import Job
from indexing.models import Forest, IndexJob, Segment, Video, VisitJob
from indexing.networks import store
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
    """Queue one index if no other work waits, so that new footage is behind one at most."""
    _replace_next_forest()
    _start_next_visits()


def _replace_next_forest() -> None:
    if not _outdated().exists():
        return
    unbegun = _outdated().filter(~_has_segments(), finished=None)
    if unbegun.exists():
        unbegun.update(format_version=FORMAT_VERSION)  # all that it will hold is yet to be written
    if forest := _next():
        is_sound = has_whole_originals(forest.video)  # before the database is locked
        with transaction.atomic():
            if _next() == forest:  # unless another host came first
                _replace(forest, is_sound)


def _outdated() -> QuerySet[Forest]:
    return Forest.objects.filter(format_version__lt=FORMAT_VERSION)


def _has_segments() -> Exists:
    return Exists(Segment.objects.filter(forest=OuterRef("pk")))


def _next() -> Forest | None:
    return None if _has_work_ahead(IndexJob, IndexJob.Step.SURVEY) else backlog().first()


def _start_next_visits() -> None:
    if not store.missing() and _next_for_visits():
        with transaction.atomic():
            if video := _next_for_visits():  # unless another host came first
                visits.start_visits(video, is_backlog=True)


def _next_for_visits() -> Video | None:
    if IndexJob.objects.unfinished().exists() or _has_work_ahead(VisitJob, VisitJob.Step.PLAN):
        return None
    return visits.lacking_visits().first()


def _has_work_ahead(kind: type[IndexJob | VisitJob], slicing_step: str) -> bool:
    """Whether a job waits, or one is running that will make more."""
    ahead = Q(status=Job.Status.QUEUED) | Q(step=slicing_step)
    return kind.objects.unfinished().filter(ahead).exists()


def has_whole_originals(video: Video) -> bool:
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
    delete_indexes(video.forests.filter(profile=old.profile).exclude(pk=old.pk))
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
