"""Queues a search of just that footage which a watched subject has not been checked against.

Nothing tells this that footage has arrived. It compares each source's indexes with the record of
what searches covered, which is committed with their hits. So a kill loses and repeats nothing.
"""

import logging
import time
from collections import defaultdict
from datetime import datetime
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Greatest

from indexing.engine.segment import FORMAT_VERSION
from indexing.footage.visits import progress_of
from indexing.jobs.cancellation import STOPPED
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, Video, VisitIndex
from indexing.networks import store
from search.coverage.extents import recorded_within
from search.coverage.source_plan import State
from search.coverage.totals import PARTS
from search.filters.ranges import length
from search.filters.scope import FilterError
from search.judgements.examples import first_examples
from search.models import (
    DEFAULT_LIMIT,
    HIGHEST_LIMIT,
    CoveredSource,
    Sought,
    Subject,
    SubjectView,
    Verdict,
    Watch,
)
from search.searches.creation import queue_search
from search.subjects.chronology import reviews_of
from search.subjects.searching import (
    WHOLE_THINGS,
    examples_for,
    obstacle,
    search_name,
    search_with,
    sought_by,
)

logger = logging.getLogger(__name__)

SOURCES_AT_ONCE = 100
HITS_PER_HOUR = 500  # beyond the usual limit, which grows if it would cut off a likely hit
EXAMPLES = 2  # confirmed ones, for a pattern. Each costs as much as the search itself.
LOOK_SECONDS = 1.0
_ROUNDING = 0.01  # seconds
_BUSY = (Watch.Status.QUEUED, Watch.Status.RUNNING)
_OPENED = (State.SEARCHED, State.PARTIAL)


def is_whole(row: CoveredSource, video: Video) -> bool:
    """Whether that search left nothing of the source to look at, in the form that it has now."""
    account = row.account
    gaps = ("damaged", "pattern_only", "seconds_unavailable", "stills_unavailable")
    is_searched = row.state == State.SEARCHED and not any(account[name] for name in gaps)
    return is_searched and not has_changed(row, video)


def has_changed(row: CoveredSource, video: Video) -> bool:
    """Its rate or shape was corrected since, or more of its file has been read."""
    if video.is_stills:
        known = sum(row.account[f"stills_{part}"] for part in PARTS)
        return known < (video.frame_count or 0)
    known = sum(row.account[f"seconds_{part}"] for part in PARTS)
    has_grown = known + _ROUNDING < length(recorded_within(video, [(0, video.duration or 0)]))
    return has_grown or row.revision != video.revision


def awaits_visits(sought: str, video: Video) -> bool:
    """A person is sought once, when the visits are known. Wants a video from `with_forests`."""
    if sought == Sought.PATTERN or ((ready := video.ready_visits) and ready.is_comparable):
        return False
    return progress_of(video).status not in STOPPED


def due_sources(view: SubjectView, again: bool = False) -> list[int]:
    """Those with an index that it has not been tried with. `again` adds those that went wrong."""
    is_first = Q(search=view.search_id, state__in=_OPENED, video__added__lte=view.since)
    covered = CoveredSource.objects.filter(Q(search__watching=view) | is_first)
    videos, failed, sought = _indexed(view), {}, sought_by(view)
    if not again:
        tried = covered.filter(video=OuterRef("pk"), search__created__gte=OuterRef("indexed"))
        videos = videos.exclude(Exists(tried))
        stopped = view.watches.filter(status__in=STOPPED).order_by("created")
        failed = {pk: at for ids, at in stopped.values_list("in_videos", "created") for pk in ids}
    last = {row.video_id: row for row in covered.filter(video__in=videos.values("pk"))}
    return [
        video.pk
        for video in videos.with_forests().order_by("pk")
        if not (video.pk in failed and failed[video.pk] >= video.indexed)
        and not (video.pk in last and _still_holds(last[video.pk], video, view.search.profile))
        and not awaits_visits(sought, video)
    ]


def _indexed(view: SubjectView) -> Any:
    """The searchable sources, each with the time at which it was last `indexed`."""

    def finished(indexes: QuerySet[Any]) -> Subquery:
        own = indexes.filter(video=OuterRef("pk"), finished__isnull=False)
        return Subquery(own.order_by("-finished").values("finished")[:1])

    forests = Forest.objects.serving().filter(
        profile=view.search.profile, format_version=FORMAT_VERSION
    )
    indexed: Any = finished(forests)
    if sought_by(view) != Sought.PATTERN:
        visits = finished(VisitIndex.objects.filter(status=VisitIndex.Status.READY))
        indexed = Greatest(indexed, Coalesce(visits, indexed))
    videos = Video.objects.filter(case=view.subject.case_id, searchable=True)
    return videos.filter(Exists(forests.filter(video=OuterRef("pk")))).annotate(indexed=indexed)


def _still_holds(row: CoveredSource, video: Video, profile: str) -> bool:
    """An index that was only built again has nothing new, unless it has more frames."""
    if not is_whole(row, video):
        return False
    searched = row.account["samples_per_second"] or float("inf")
    most = round(1 / video.slowest_interval, 3) if video.slowest_interval else float("inf")
    forests = (each for each in video.forests.all() if each.serves and each.profile == profile)
    return all(min(each.samples_per_second or most, most) <= searched for each in forests)


def queue_watch(
    view: SubjectView, user: User | AnonymousUser | None = None, again: bool = False
) -> bool:
    """Says whether anything was due. One watch at a time, so files that come together share one."""
    before = _watches_of(view)
    if before["busy"]:
        return True
    if obstacle(view) or not (videos := due_sources(view, again)[:SOURCES_AT_ONCE]):
        return False
    watch, subject = search_with(view, Watch), view.subject
    examples = examples_for(view, reviews_of(subject))
    confirmed = [each for each in examples if each["verdict"] == Verdict.CONFIRMED]
    chosen = first_examples(examples) if watch.sought in WHOLE_THINGS else confirmed[:EXAMPLES]
    watch.examples = chosen + watch.examples
    watch.watching, watch.in_videos, watch.name = view, videos, search_name(subject, "New footage")
    seconds = Video.objects.filter(pk__in=videos).aggregate(all=Sum("duration", default=0))["all"]
    watch.limit = min(DEFAULT_LIMIT + int(HITS_PER_HOUR * seconds / 3600), HIGHEST_LIMIT)
    with transaction.atomic():
        if _watches_of(view) == before:  # or another host has just done this
            queue_search(user, watch, [subject.case])
    return True


def _watches_of(view: SubjectView) -> dict[str, int | datetime | None]:
    return view.watches.aggregate(last=Max("created"), busy=Count("pk", filter=Q(status__in=_BUSY)))


def check_now(user: User | AnonymousUser, subject: Subject) -> None:
    """Watched or not. It also tries again where a search failed or could not cover a source."""
    for view in subject.searched_views:
        if view.search.status not in _BUSY:
            queue_watch(view, user, again=True)


class Watcher:
    """Looks at a view again only when its case's indexes or its own watches have changed."""

    def __init__(self) -> None:
        self._settled: dict[int, object] = {}
        self._next_look = 0.0

    def look_if_due(self) -> None:
        if time.monotonic() >= self._next_look:
            self.look()
            self._next_look = time.monotonic() + LOOK_SECONDS

    def look(self) -> None:
        views = SubjectView.objects.filter(subject__watched=True, is_removed=False)
        idle = views.exclude(search__status__in=_BUSY).annotate(
            busy=Count("watches", filter=Q(watches__status__in=_BUSY)),
            last=Max("watches__finished"),
        )
        if not (rows := list(idle.filter(busy=0).values_list("pk", "subject__case", "last"))):
            return
        indexes = _indexes_of({case for _, case, _ in rows})
        states = {pk: (indexes[case], last, store.missing()) for pk, case, last in rows}
        changed = [pk for pk, state in states.items() if state != self._settled.get(pk)]
        for view in views.filter(pk__in=changed).select_related("subject__case", "search"):
            try:
                if queue_watch(view):
                    continue
            except ObjectDoesNotExist:  # it has just been deleted, or its footage has
                continue
            except (FilterError, UnreadableMedia) as error:
                logger.warning("Could not watch for %s: %s", view.subject, error)
            self._settled[view.pk] = states[view.pk]


def _indexes_of(cases: set[int]) -> dict[int, list[Any]]:
    """For each case, figures that change when any of its indexes ends, or is put to use."""
    figures, ended = defaultdict(list), (Count("finished"), Max("finished"))
    for kind in (Forest, VisitIndex):
        rows = kind.objects.filter(video__case__in=cases, video__searchable=True).order_by()
        for case, *own in rows.values_list("video__case").annotate(*ended):
            figures[case].append(own)
    return figures
