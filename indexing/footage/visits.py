"""Starting a video's index of visits, telling how far it has got, and finding a visit in it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from indexing.attributes.matching import is_clearly, unpack_colours
from indexing.boxes import shared_areas
from indexing.footage.index_folders import delete_indexes, resume_index
from indexing.jobs.cancellation import STOPPED
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, Video, Visit, VisitIndex, VisitJob, current_versions
from indexing.networks import store
from indexing.storage import has_hash

FOREST_STOPPED = "Visits are found after the footage has been indexed, and that has stopped."
_ON_VISIT = 0.4  # the share of the smaller of two boxes that they have in common
_CLEARLY_BETTER = 0.15  # in fit, than the next visit's


class VisitProgress(NamedTuple):
    status: str  # a VisitIndex.Status
    progress: float
    error: str
    has_gaps: bool = False  # it is ready, but for slices that failed


def progress_of(video: Video) -> VisitProgress:
    """Wants a video from `with_forests`. One with no index of today's is waiting for one."""
    index = max(video.visit_indexes.all(), key=lambda each: each.pk, default=None)
    if index and index.finished and (index.is_current or index.status == index.Status.CANCELLED):
        has_gaps = index.status == index.Status.READY and bool(getattr(index, "failed_jobs", 0))
        return VisitProgress(index.status, index.progress, index.error, has_gaps)
    if missing := store.missing():
        if (ready := video.ready_visits) and ready.is_comparable:
            return VisitProgress(ready.status, 1, "")
        return VisitProgress(VisitIndex.Status.FAILED, 0, missing)
    if index and index.is_current:
        return VisitProgress(index.status, index.progress, index.error)
    if all(forest.status in STOPPED and not forest.serves for forest in video.forests.all()):
        return VisitProgress(VisitIndex.Status.FAILED, 0, FOREST_STOPPED)
    return VisitProgress(VisitIndex.Status.QUEUED, 0, "")


def lacking_visits() -> QuerySet[Video]:
    """Those with a finished forest, and with no index of today's nor a cancelled one."""
    forests = Forest.objects.filter(video=OuterRef("pk"))
    own = VisitIndex.objects.filter(video=OuterRef("pk"))
    indexes = own.current() | own.filter(status=VisitIndex.Status.CANCELLED)
    return Video.objects.filter(~Exists(indexes), Exists(forests.serving()))


@transaction.atomic
def start_visits(video: Video, *, is_backlog: bool = False) -> VisitIndex:
    """Queue a new index, in place of any that is not ready."""
    delete_indexes(video.visit_indexes.exclude(status=VisitIndex.Status.READY))
    index = video.visit_indexes.create(is_backlog=is_backlog, **current_versions())
    index.jobs.create(step=VisitJob.Step.PLAN).enqueue()
    return index


@transaction.atomic
def start_if_lacking(video: Video) -> None:
    """Without the models, the video is left to the backlog."""
    if not store.missing() and lacking_visits().filter(pk=video.pk).exists():
        start_visits(video)


def mend_visits(video: Video, *, is_suspect: bool = False) -> None:
    """Replace an index that is not whole and sound. It reads the file, so use no transaction."""
    index = video.visit_indexes.order_by("pk").last()
    if index is None or not (index.finished or is_suspect):
        return
    if index.status in STOPPED and not is_suspect:
        resume_visits(index)
    elif is_suspect or has_failed_slices(index) or not has_hash(index.vectors_path, index.sha256):
        start_visits(video)


def has_failed_slices(index: VisitIndex) -> bool:
    return index.jobs.filter(status=VisitJob.Status.FAILED).exists()


@transaction.atomic
def resume_visits(index: VisitIndex) -> None:
    """Carry on with one that stopped, from the slices that it has."""
    index.jobs.filter(step=VisitJob.Step.JOIN).filter(Exists(_stopped_slices(index))).delete()
    if not (index.is_current and resume_index(index)):
        start_visits(index.video)


def _stopped_slices(index: VisitIndex) -> QuerySet[VisitJob]:
    return index.jobs.filter(step=VisitJob.Step.WATCH, status__in=STOPPED)


def require_visits(video: Video) -> VisitIndex:
    """An empty list would say that nobody was there."""
    if index := video.ready_visits:
        return index
    cause = progress_of(video).error or "They are still being looked for."
    raise UnreadableMedia(f"The people and vehicles in {video} are not known. {cause}")


def require_attributes(indexes: Iterable[VisitIndex]) -> None:
    """An empty list would say that nobody wore that colour."""
    if older := next((each for each in indexes if not each.has_attributes), None):
        cause = progress_of(older.video).error or "It is waiting to be indexed again."
        raise UnreadableMedia(f"The colours in {older.video} are not known. {cause}")


def clearly_in(visits: QuerySet[Visit], colours: Mapping[str, str]) -> set[int]:
    """The ids of those that clearly have the colour that is given for each part."""
    rows = list(visits.order_by().values_list("pk", "colours"))
    shares = unpack_colours([packed for _, packed in rows])
    are_clear = np.all([is_clearly(shares, *each) for each in colours.items()], axis=0)
    return {rows[at][0] for at in np.flatnonzero(are_clear)}


def visit_under(video: Video, frame: int, box: Sequence[float]) -> Visit | None:
    """The one that `box` is round, or that wears what it is round. None if that is in doubt."""
    fits = []
    for visit in Visit.objects.filter(index=video.ready_visits).during(frame, frame):
        if (own := visit.box_on(frame)) and (fit := _fit(own, box)):
            fits.append((fit, visit))
    fits.sort(key=lambda each: -each[0])
    if not fits or (len(fits) > 1 and fits[0][0] - fits[1][0] < _CLEARLY_BETTER):
        return None
    return fits[0][1]


def _fit(own: Sequence[float], box: Sequence[float]) -> float:
    shared = float(shared_areas(np.array([own]), np.array([box]))[0, 0])
    own_area, area = own[2] * own[3], box[2] * box[3]
    # A box round a car is not round the small figure in front of it.
    if not shared or shared < _ON_VISIT * min(own_area, area) or 5 * own_area < area:
        return 0
    return shared / area + 2 * shared / (own_area + area - shared)
