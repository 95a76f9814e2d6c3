"""The work of a search job, which runs on the search queue."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import Any

from django.db.models import Subquery

from indexing.boxes import parse_box
from indexing.footage.frames import load_survey
from indexing.jobs import leases
from indexing.jobs.leases import JobFailed, Lease
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, Visit
from indexing.networks import store
from search.coverage.record import record_sources
from search.coverage.source_plan import SourcePlan, State
from search.coverage.totals import summarise
from search.engine import searching
from search.engine.query import AnyQuery
from search.engine.query_check import QueryError
from search.filters.scope import Scope
from search.judgements.examples import Pictured, example_pictures
from search.judgements.recalling import with_judged
from search.models import HIGHEST_LIMIT, SearchJob, SearchPart, Sighting, Sought
from search.models.sightings import WEAK_SCORE
from search.pictures import query_pixels
from search.recognition import whole_things
from search.searches import splitting
from search.searches.finder import Finder
from search.searches.inquiry import Inquiry
from search.searches.overlaps import wearers
from search.searches.storing import rows_of, store_hits

WEAK_HITS_WATCHED = 10


def warm_up() -> None:
    """Load the kernels, decoders and networks before the first search needs them."""
    import indexing.media.video  # noqa: F401

    searching.warm_up()
    if not store.missing():
        with suppress(store.ModelsUnavailable):  # a search will say that they are damaged
            whole_things.warm_up()
        import search.searches.visit_search  # noqa: F401


def run_job(pk: object) -> None:
    if lease := leases.claim(SearchJob, pk):
        leases.attempt(lease, do_search)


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
        return finder.prepare(_pictures(job), job.any_orientation)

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


def do_search(lease: Lease[SearchJob]) -> None:
    job = lease.job
    pictures = _pictures(job)
    began = time.perf_counter()
    try:
        inquiry, ranking = _run(lease, pictures)
        # A forest that was replaced meanwhile has lost its files, but its successor is whole.
        missed = {each.forest.pk for each in _missed(inquiry.finder, ranking) if each.forest}
        if missed and Forest.objects.filter(pk__in=missed).count() < len(missed):
            inquiry, ranking = _run(lease, pictures)
        while job.watching_id and job.limit < HIGHEST_LIMIT and _cuts_off_likely(job, ranking):
            job.limit = min(10 * job.limit, HIGHEST_LIMIT)  # as nobody is there to ask for more
            inquiry, ranking = _run(lease, pictures)
    except QueryError as error:
        raise JobFailed(str(error)) from error
    elapsed = time.perf_counter() - began

    finder, accounts = inquiry.finder, inquiry.describe_sources(ranking)
    sources, best, more = (
        finder.sources,
        ranking.sightings[: job.limit],
        ranking.has_more(job.limit),
    )
    if job.watching_id:  # there is one for each new file, so it keeps only what is of use
        chosen = [source.chosen for source in sources]
        sources, accounts = list(compress(sources, chosen)), list(compress(accounts, chosen))
        kept = sum(each.score >= WEAK_SCORE for each in best) + WEAK_HITS_WATCHED
        best, more = best[:kept], more or len(best) > kept
    worn_by = [] if inquiry.visits else wearers([(each.key, each.frame, each.box) for each in best])
    with lease.finishing(coverage=summarise(accounts), more=more, elapsed=elapsed, limit=job.limit):
        hits = with_judged(job, rows_of(job, finder, best, worn_by))
        store_hits(job, hits)
        found = [each.key for each in best] + [hit.video_id for hit in hits if hit.recalled]
        SearchJob.objects.filter(pk=job.pk).update(found=len(found))
        record_sources(job, sources, accounts, found)
        job.parts.all().delete()  # those of an attempt that was killed


def _cuts_off_likely(job: SearchJob, ranking: searching.Progress) -> bool:
    return any(each.strength == Sighting.Strength.LIKELY for each in ranking.sightings[job.limit :])


def _scope(job: SearchJob) -> Scope:
    """A track's own stretch is left out of its video, and of any other copy of that file."""
    scope, tracked = job.scope, {}
    if job.own_frames and job.video:
        first, last = job.own_frames
        for video in scope.videos.filter(sha256=job.video.sha256, label=job.video.label):
            with suppress(UnreadableMedia):  # a copy that is still waiting to be read
                tracked[video.pk] = load_survey(video).span(range(first, last + 1))
    return replace(scope, tracked=tracked)


def _missed(finder: Finder, ranking: searching.Progress) -> list[SourcePlan]:
    return [
        source
        for source in finder.sources
        if source.video.pk in ranking.failed or source.state == State.UNAVAILABLE
    ]


def _pictures(job: SearchJob) -> list[Pictured]:
    box = parse_box(job.box)
    own = Pictured(query_pixels(job), box, job.video, job.frame or 0, box)
    return [own, *example_pictures(job)]


class _PlainFinder(Finder):
    """Leaves the examples to the visits. In the forests each would cost a whole search."""

    def prepare(self, pictures: Sequence[Pictured], any_orientation: bool) -> AnyQuery:
        return super().prepare(pictures[:1], any_orientation)


def _run(lease: Lease[SearchJob], pictures: list[Pictured]) -> tuple[Inquiry, searching.Progress]:
    """Gives the final ranking. Earlier ones are stored as they come."""
    job = lease.job
    is_plain = job.watching_id and job.sought in (Sought.PERSON, Sought.VEHICLE)
    finder = (_PlainFinder if is_plain else Finder)(_scope(job), job.dates, job.profile)
    asked = job.sought, job.any_orientation, job.depth, job.recognised
    inquiry = Inquiry(finder, pictures, *asked, on_progress=lambda: lease.report(0))
    decided: dict[str, Any] = {"sought": inquiry.sought}
    if inquiry.visits:
        decided["recognised"] = inquiry.sought
        own = Visit.objects.filter(pk=job.visit_id or inquiry.visits.own_visit or 0)
        decided["visit"] = Subquery(own.values("pk"))  # which may have gone since
    with lease.writing(**decided):
        job.sought = inquiry.sought
    stored = -1
    with closing(inquiry.rankings(partial(splitting.rankings, lease, finder))) as rankings:
        for ranking in rankings:
            progress = ranking.answered / max(ranking.total, 1)
            lease.report(progress)
            if stored < ranking.answered < ranking.total and not job.watching_id:
                stored = ranking.answered
                with lease.writing(progress=progress):
                    store_hits(job, rows_of(job, finder, ranking.sightings[: job.limit]))
    return inquiry, ranking
