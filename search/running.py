"""The work of a search job, which runs on the search queue."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from indexing import jobs
from indexing.frames import load_survey
from indexing.jobs import JobFailed, Lease
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, Still, Video
from search.accounts import keep_sources
from search.boxes import parse_box
from search.coverage import Source, State, summarise
from search.engine import searching, sightings
from search.engine.boxes import QueryError
from search.filters import Scope
from search.finding import Finder, hit_fields
from search.models import SearchJob, Sighting
from search.pictures import query_pixels
from search.refining import carry_verdicts, example_pictures


def warm_up() -> None:
    """Load the kernels and the decoders before the first search needs them."""
    import indexing.media.video  # noqa: F401

    searching.warm_up()


def run_job(pk: object) -> None:
    if lease := jobs.claim(SearchJob, pk):
        jobs.attempt(lease, _search)


def _search(lease: Lease[SearchJob]) -> None:
    job = lease.job
    pixels = query_pixels(job)
    examples = example_pictures(job)
    began = time.perf_counter()
    finder = Finder(_scope(job), job.dates, job.profile)
    ranking = _rank(lease, finder, pixels, examples)
    # A forest that was replaced meanwhile has lost its files, but its successor is whole.
    missed = {source.forest.pk for source in _missed(finder, ranking) if source.forest}
    if missed and Forest.objects.filter(pk__in=missed).count() < len(missed):
        finder = Finder(_scope(job), job.dates, job.profile)
        ranking = _rank(lease, finder, pixels, examples)
    elapsed = time.perf_counter() - began

    accounts = finder.describe_sources(ranking)
    found = [sighting.key for sighting in ranking.sightings]
    with lease.finishing(coverage=summarise(accounts), found=len(found), elapsed=elapsed):
        _store(job, ranking.sightings)
        keep_sources(job, finder.sources, accounts, found)
        carry_verdicts(job)


def _scope(job: SearchJob) -> Scope:
    """A track's own stretch is left out of its video, and of any other copy of that file."""
    scope, tracked = job.scope, {}
    if job.own_frames and job.video:
        first, last = job.own_frames
        for video in scope.videos.filter(sha256=job.video.sha256):
            with suppress(UnreadableMedia):  # a copy that is still waiting to be read
                tracked[video.pk] = load_survey(video).span(range(first, last + 1))
    return replace(scope, tracked=tracked)


def _missed(finder: Finder, ranking: searching.Progress) -> list[Source]:
    return [
        source
        for source in finder.sources
        if source.video.pk in ranking.failed or source.state == State.UNAVAILABLE
    ]


def _rank(
    lease: Lease[SearchJob], finder: Finder, pixels: np.ndarray, examples: dict[str, Any]
) -> searching.Progress:
    """The final ranking. Earlier ones are stored as they come."""
    job = lease.job
    try:
        rankings = finder.search(
            pixels,
            parse_box(job.box),
            any_orientation=job.any_orientation,
            limit=job.limit,
            **examples,
        )
    except QueryError as error:
        raise JobFailed(str(error)) from error
    for ranking in rankings:
        if ranking.answered < ranking.total:
            progress = ranking.answered / ranking.total
            lease.report(progress)
            with lease.writing(progress=progress):
                _store(job, ranking.sightings)
    return ranking


def _store(job: SearchJob, ranking: Sequence[sightings.Sighting]) -> None:
    """Replace the job's sightings. One that was there before keeps its id, and so its pictures."""
    videos = Video.objects.filter(pk__in={each.key for each in ranking})
    remaining = set(videos.values_list("pk", flat=True))  # one may have been deleted meanwhile
    stills = Still.objects.filter(video__in=remaining, frame__in={each.frame for each in ranking})
    still_ids = {(video, n): pk for video, n, pk in stills.values_list("video", "frame", "pk")}
    earlier = job.sightings.values_list("video", "frame", "box", "pk")
    ids = {(video, frame, *box): pk for video, frame, box, pk in earlier}
    rows = []
    for rank, sighting in enumerate(ranking):
        if sighting.key in remaining:
            fields = hit_fields(sighting)
            rows.append(
                Sighting(
                    pk=ids.pop((sighting.key, fields["frame"], *fields["box"]), None),
                    search=job,
                    rank=rank,
                    video_id=sighting.key,
                    still_id=still_ids.get((sighting.key, fields["frame"])),
                    path=[
                        [round(when, 6), *(round(side, 1) for side in box)]
                        for when, *box in sighting.path.tolist()
                    ],
                    support=sighting.support.astype("<f4").tobytes(),
                    **fields,
                )
            )
    job.sightings.all().delete()
    Sighting.objects.bulk_create(rows)
