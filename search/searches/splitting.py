"""Shares a large search among the search clusters, each video's forest going to one of them.

The search's own worker takes parts too, so it never waits on the queue. It accepts another's result
only if that covers exactly what it had planned, and otherwise searches the part itself.
"""

import hashlib
import io
import time
from collections import defaultdict
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from django.conf import settings
from django.db.models import Case, F, QuerySet, When

from indexing.jobs import heartbeat
from indexing.jobs.leases import Lease
from indexing.models import Video
from search.engine.query import AnyQuery
from search.engine.searching import Progress, merge
from search.engine.sightings import RankedSighting
from search.filters.scope import Scope
from search.models import SearchJob, SearchPart
from search.searches.finder import Finder

PARTS_PER_CLUSTER = 4  # so that a quick host can relieve a slow one
POLL_SECONDS = 0.01
REPORT_SECONDS = 0.25

_SIGHTING = np.dtype(
    [
        *[(name, "<i8") for name in ("key", "frame")],
        *[(name, "<f8") for name in ("time", "start", "end", "score")],
        ("box", "<f8", 4),
        ("strength", "<U8"),
    ]
)


@dataclass(frozen=True)
class PartScope(Scope):
    """Plans only a part's videos."""

    only: Collection[int] = ()

    @property
    def videos(self) -> QuerySet[Video]:
        return super().videos.filter(pk__in=self.only)


def rankings(
    lease: Lease[SearchJob], finder: Finder, query: AnyQuery
) -> Generator[Progress, None, None]:
    """Rankings so far, the last being final, and the same whether or not the search is split."""
    is_large = len(finder.targets) > 1 and finder.index_bytes >= settings.SPLIT_MEGABYTES * 1e6
    is_shared = is_large and not lease.job.watching_id  # those clusters are for people's searches
    clusters = heartbeat.live_clusters(SearchJob.queue) if is_shared else []
    if len(clusters) < 2:
        yield from finder.rank(query, lease.job.depth)
        return
    due = time.monotonic() + REPORT_SECONDS
    try:
        for ranking in _gather(lease.job, finder, query, _share_out(lease, finder, clusters)):
            if ranking.answered == ranking.total or time.monotonic() > due:
                yield ranking
                due = time.monotonic() + REPORT_SECONDS
    finally:
        parts_of(lease.job).delete()  # which stops whoever has one


def parts_of(search: SearchJob) -> QuerySet[SearchPart]:
    return SearchPart.objects.filter(search=search, search_token=search.token)


def next_free_part(search: SearchJob) -> int | None:
    """This cluster's own from the front, and then others' from the back."""
    own_first = Case(When(meant_for=heartbeat.OWN_NAME, then=-F("pk")), default=None)
    free = SearchPart.objects.claimable().filter(search=search, search_token=search.token)
    order = own_first.desc(nulls_last=True), "-pk"
    return free.order_by(*order).values_list("pk", flat=True).first()


def fingerprint(finder: Finder, videos: Collection[int]) -> str:
    """Of all that decides which of these videos' samples are searched."""
    wanted = set(videos)
    plans = [
        (
            source.describe(),
            [path.parts[-3:] for path in source.segments],  # hosts may mount the folder anywhere
            (source.video.corrected, source.video.case.time_zone, source.tracked),
        )
        for source in finder.sources
        if source.video.pk in wanted
    ]
    return hashlib.sha256(repr(plans).encode()).hexdigest()


def _share_out(lease: Lease[SearchJob], finder: Finder, clusters: list[str]) -> list[SearchPart]:
    """By id, so that a host meets the same videos each time, and has them in its memory."""
    shares = defaultdict(list)
    keys = [target.key for target in finder.targets]
    for key in keys:
        shares[key % (PARTS_PER_CLUSTER * len(clusters))].append(key)
    job = lease.job
    parts = [
        SearchPart(
            search=job,
            search_token=job.token,
            meant_for=clusters[number % len(clusters)],
            videos=videos,
            plan=fingerprint(finder, videos),
        )
        for number, videos in sorted(shares.items())
    ]
    with lease.writing():
        job.parts.all().delete()  # an earlier attempt's
        for part in SearchPart.objects.bulk_create(parts):
            part.enqueue()
    return parts


def _gather(
    job: SearchJob, finder: Finder, query: AnyQuery, parts: list[SearchPart]
) -> Iterator[Progress]:
    left = {part.pk: part.videos for part in parts}
    whole = Progress(0, len(finder.targets), [], {})

    def joined(part: Progress) -> Progress:
        best = merge([whole.sightings, part.sightings], job.depth)
        answered = whole.answered + part.answered
        return Progress(answered, whole.total, best, whole.failed | part.failed)

    while left:
        rows = parts_of(job).filter(pk__in=left)
        for pk, found in rows.filter(status=SearchPart.Status.DONE).values_list("pk", "found"):
            count = len(left.pop(pk))
            whole = joined(Progress(count, count, unpack(found), {}))
        yield whole
        if taken := left and _take(job, left):
            for ranking in finder.rank(query, job.depth, left.pop(taken)):
                yield (latest := joined(ranking))
            whole = latest
        elif left:
            time.sleep(POLL_SECONDS)


def _take(job: SearchJob, left: Collection[int]) -> int | None:
    """A part that is free, has lapsed or has failed. The search's own lease covers it from here."""
    if (pk := next_free_part(job)) and SearchPart.objects.claimable().filter(pk=pk).delete()[0]:
        return pk
    sound = parts_of(job).exclude(status=SearchPart.Status.FAILED).values_list("pk", flat=True)
    return min(set(left) - set(sound), default=None)


def pack(sightings: Sequence[RankedSighting]) -> bytes:
    """Typed arrays, from which `unpack` gives back every bit."""
    rows = [tuple(getattr(each, name) for name in _SIGHTING.names or ()) for each in sightings]
    file = io.BytesIO()
    np.save(file, np.array(rows, _SIGHTING))
    for arrays in ([each.path for each in sightings], [each.support for each in sightings]):
        np.save(file, np.cumsum([len(each) for each in arrays], dtype="<i8"))
        np.save(file, np.concatenate(arrays or [np.empty(0)]))
    return file.getvalue()


def unpack(packed: bytes | memoryview) -> list[RankedSighting]:
    file = io.BytesIO(packed)
    rows, path_ends, paths, support_ends, supports = (np.load(file) for _ in range(5))
    arrays = np.split(paths, path_ends), np.split(supports, support_ends)
    return [
        RankedSighting(
            key, frame, when, tuple(box.tolist()), start, end, score, strength, path, support.copy
        )
        for (key, frame, when, start, end, score, box, strength), path, support in zip(
            rows.tolist(), *arrays, strict=False
        )
    ]
