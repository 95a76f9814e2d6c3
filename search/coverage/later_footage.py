"""Footage that a finished search would cover if it ran now, and did not then."""

from django.db.models import Q

from indexing.cases.cameras import spellings
from indexing.engine.segment import FORMAT_VERSION
from indexing.models import Forest, VisitIndex, current_versions
from search.coverage.extents import count_wanted
from search.coverage.source_plan import State
from search.models import SearchJob


def count_added(search: SearchJob) -> int:
    """Wanted sources that were not in its cases, or not under its cameras, when it ran."""
    videos, known = search.scope.videos, search.sources.exclude(video=None)
    if search.cameras:
        cameras = [*search.cameras, *spellings(videos, search.cameras)]
        videos, known = videos.filter(camera__in=cameras), known.filter(camera__in=cameras)
    if search.in_videos:
        videos = videos.filter(pk__in=search.in_videos)
    return count_wanted(videos.exclude(pk__in=known.values("video")), search.dates)


def count_now_searchable(search: SearchJob) -> int:
    """Sources that it missed, wholly or in part, and that have a finished index it did not use."""
    mended = Q(account__damaged=True, video__missing=[], video__forests__warnings=[])
    missed = search.sources.filter(
        Q(state__in=[State.UNAVAILABLE, State.PARTIAL]) | mended,
        video__searchable=True,
        video__forests__profile=search.profile,
        video__forests__status=Forest.Status.READY,
        video__forests__format_version=FORMAT_VERSION,
    )
    indexes = list(missed.order_by().values_list("pk", "account__forest", "video__forests"))
    if search.coverage and search.coverage.get("pattern_only"):
        pattern_only = search.sources.filter(
            account__has_key="visit_index",
            video__searchable=True,
            video__visit_indexes__status=VisitIndex.Status.READY,
            video__visit_indexes__appearance_version=current_versions()["appearance_version"],
        )
        indexes += pattern_only.values_list("pk", "account__visit_index", "video__visit_indexes")
    return len({source for source, used, ready in indexes if used != ready})
