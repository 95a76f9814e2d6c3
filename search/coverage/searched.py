"""Which footage any finished search has really covered. A deleted search covers nothing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import OuterRef, Q, QuerySet, Subquery

from indexing.batches import batches
from indexing.models import Video
from search.coverage.extents import recorded_within, wanted_seconds
from search.coverage.record import RETIMED
from search.coverage.source_plan import State
from search.filters.ranges import Span, length, union
from search.models import CoveredSource, SearchJob

_SOME = Q(account__seconds_searched__gt=0) | Q(account__stills_searched__gt=0)
_VOUCHED_FOR = Q(account__has_key="whole_samples_per_second")  # the earliest versions could miss
_WHOLE = Q(
    account__seconds_excluded__lte=0,
    account__seconds_unavailable__lte=0,
    account__stills_excluded__lte=0,
    account__stills_unavailable__lte=0,
)


def searched_spans(videos: Sequence[Video]) -> dict[int, list[Span]]:
    """By id: seconds of a video as it is now timed, or frames of a folder of stills."""
    # Only a finished search has these rows.
    opened = CoveredSource.objects.filter(state__in=[State.SEARCHED, State.PARTIAL])
    opened = opened.filter(_SOME, _VOUCHED_FOR)
    latest_whole = opened.filter(_WHOLE, video=OuterRef("pk")).order_by("-pk").values("revision")
    found: defaultdict[int, list[Span]] = defaultdict(list)
    for batch in batches(videos):
        by_id = {video.pk: video for video in batch}
        # One search of the whole settles it, however many others there were.
        asked = Video.objects.filter(pk__in=by_id).order_by()
        whole = dict(asked.values_list("pk", Subquery(latest_whole[:1])))
        rest = opened.filter(video__in=[pk for pk in whole if whole[pk] is None]).order_by()
        parts = list(rest.values_list("video", "revision", "account__stretches").distinct())
        earlier = {pk for pk, _, spans in parts if spans is None}
        rows: list[tuple[int, int, list[Span]]]
        rows = [(pk, at, [(0, math.inf)]) for pk, at in whole.items() if at is not None]
        rows += [row for row in parts if row[2]]
        rows += _worked_out(opened.filter(video__in=earlier), by_id)
        for pk, revision, spans in rows:
            to = by_id[pk].conversion_since(revision)
            edges = to.times_near(0, 0, [edge for span in spans for edge in span])
            found[pk] += zip(edges[::2], edges[1::2], strict=True)
    return {video.pk: union(found[video.pk]) for video in videos}


def _worked_out(
    rows: QuerySet[CoveredSource], videos: dict[int, Video]
) -> Iterator[tuple[int, int, list[Span]]]:
    """Earlier versions kept only amounts. A search's dates count if they come to that amount."""
    unmoved = rows.exclude(RETIMED).exclude(account__has_key="stretches")
    unmoved = unmoved.filter(account__seconds_searched__gt=0)
    amounts = list(unmoved.values_list("search", "video", "account__seconds_searched"))
    searches = SearchJob.objects.in_bulk({search for search, _, _ in amounts})
    for search, pk, seconds in amounts:
        video = videos[pk]
        spans = recorded_within(video, wanted_seconds(video, searches[search].dates))
        if abs(length(spans) - seconds) < 0.002:
            yield pk, video.revision, spans
