"""The work of a search job, which runs on the search queue."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from indexing.boxes import parse_box
from indexing.footage.frames import load_survey
from indexing.jobs import leases
from indexing.jobs.leases import JobFailed, Lease
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, Still, Video
from search.coverage.plan import SourcePlan, State, summarise
from search.coverage.record import record_sources
from search.engine import searching, sightings
from search.engine.query import AnyQuery
from search.engine.query_check import QueryError
from search.filters.scope import Scope
from search.judgements.examples import example_pictures
from search.judgements.recalling import with_judged
from search.models import SearchJob, SearchPart, Sighting
from search.pictures import query_pixels
from search.searches import splitting
from search.searches.finder import Finder, hit_fields


def warm_up() -> None:
    """Load the kernels and the decoders before the first search needs them."""
    import indexing.media.video  # noqa: F401

    searching.warm_up()


def run_job(pk: object) -> None:
    if lease := leases.claim(SearchJob, pk):
        leases.attempt(lease, _search)


def run_parts(pk: int) -> None:
    """Help with the search that this part belongs to, for as long as any of its parts is free."""
    if not (part := SearchPart.objects.unfinished().filter(pk=pk).select_related("search").first()):
        return
    job = part.search
    if part.search_token != job.token:  # the attempt that wanted it has gone
        SearchPart.objects.filter(pk=pk).delete()
        return

    @cache
    def query() -> AnyQuery:
        finder = Finder(Scope([]), job.dates, job.profile)
        return _prepare(job, finder, query_pixels(job), example_pictures(job))

    while free := splitting.next_free_part(job):
        if lease := leases.claim(SearchPart, free):
            leases.attempt(lease, partial(_search_part, job, query))


def _search_part(job: SearchJob, query: Callable[[], AnyQuery], lease: Lease[SearchPart]) -> None:
    part = lease.job
    scope = splitting.PartScope(**vars(_scope(job)), only=part.videos)
    finder = Finder(scope, job.dates, job.profile)
    if splitting.fingerprint(finder, part.videos) != part.plan:
        raise JobFailed("The footage has changed since the search began.")
    for ranking in finder.rank(query(), job.depth):
        lease.report(ranking.answered / ranking.total)
    if ranking.failed:  # perhaps only on this host
        raise JobFailed("An index could not be read.")
    with lease.finishing(found=splitting.pack(ranking.sightings)):
        pass


def _search(lease: Lease[SearchJob]) -> None:
    job = lease.job
    pixels = query_pixels(job)
    examples = example_pictures(job)
    began = time.perf_counter()
    finder = Finder(_scope(job), job.dates, job.profile)
    query = _prepare(job, finder, pixels, examples)
    ranking = _rank(lease, finder, query)
    # A forest that was replaced meanwhile has lost its files, but its successor is whole.
    missed = {source.forest.pk for source in _missed(finder, ranking) if source.forest}
    if missed and Forest.objects.filter(pk__in=missed).count() < len(missed):
        finder = Finder(_scope(job), job.dates, job.profile)
        ranking = _rank(lease, finder, query)
    elapsed = time.perf_counter() - began

    accounts = finder.describe_sources(ranking)
    more = len(ranking.sightings) > job.limit
    with lease.finishing(coverage=summarise(accounts), more=more, elapsed=elapsed):
        best = ranking.sightings[: job.limit]
        hits = with_judged(job, _rows(job, finder, best))
        _store(job, hits)
        found = [each.key for each in best] + [hit.video_id for hit in hits if hit.recalled]
        SearchJob.objects.filter(pk=job.pk).update(found=len(found))
        record_sources(job, finder.sources, accounts, found)
        job.parts.all().delete()  # those of an attempt that was killed


def _scope(job: SearchJob) -> Scope:
    """A track's own stretch is left out of its video, and of any other copy of that file."""
    scope, tracked = job.scope, {}
    if job.own_frames and job.video:
        first, last = job.own_frames
        for video in scope.videos.filter(sha256=job.video.sha256):
            with suppress(UnreadableMedia):  # a copy that is still waiting to be read
                tracked[video.pk] = load_survey(video).span(range(first, last + 1))
    return replace(scope, tracked=tracked)


def _missed(finder: Finder, ranking: searching.Progress) -> list[SourcePlan]:
    return [
        source
        for source in finder.sources
        if source.video.pk in ranking.failed or source.state == State.UNAVAILABLE
    ]


def _prepare(
    job: SearchJob, finder: Finder, pixels: np.ndarray, examples: dict[str, Any]
) -> AnyQuery:
    try:
        box = parse_box(job.box)
        return finder.prepare(pixels, box, any_orientation=job.any_orientation, **examples)
    except QueryError as error:
        raise JobFailed(str(error)) from error


def _rank(lease: Lease[SearchJob], finder: Finder, query: AnyQuery) -> searching.Progress:
    """The final ranking. Earlier ones are stored as they come."""
    stored = 0
    with closing(splitting.rankings(lease, finder, query)) as rankings:
        for ranking in rankings:
            progress = ranking.answered / max(ranking.total, 1)
            lease.report(progress)
            if stored < ranking.answered < ranking.total:
                stored = ranking.answered
                with lease.writing(progress=progress):
                    _store(
                        lease.job, _rows(lease.job, finder, ranking.sightings[: lease.job.limit])
                    )
    return ranking


def _rows(
    job: SearchJob, finder: Finder, ranking: Sequence[sightings.RankedSighting]
) -> list[Sighting]:
    """A sighting that the job has stored before keeps its id, and so its pictures."""
    videos = Video.objects.filter(pk__in={each.key for each in ranking})
    remaining = set(videos.values_list("pk", flat=True))  # one may have been deleted meanwhile
    stills = Still.objects.filter(video__in=remaining, frame__in={each.frame for each in ranking})
    still_ids = {(video, n): pk for video, n, pk in stills.values_list("video", "frame", "pk")}
    earlier = job.sightings.values_list("video", "frame", "stored_box", "pk")
    ids = {(video, frame, *box): pk for video, frame, box, pk in earlier}
    rows = []
    for sighting in ranking:
        if sighting.key in remaining:
            fields = hit_fields(sighting)
            rows.append(
                Sighting(
                    pk=ids.pop((sighting.key, fields["frame"], *fields["box"]), None),
                    search=job,
                    video=finder.videos[sighting.key],
                    revision=finder.videos[sighting.key].revision,
                    still_id=still_ids.get((sighting.key, fields["frame"])),
                    support=sighting.support.astype("<f4").tobytes(),
                    **fields,
                )
            )
    return rows


def _store(job: SearchJob, hits: list[Sighting]) -> None:
    for rank, hit in enumerate(hits):
        hit.rank = rank
    job.sightings.all().delete()
    Sighting.objects.bulk_create(hits)
