"""The hits of a subject's searches that nobody has judged: its inbox, and what Find more offers."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.core.cache import cache
from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from search.coverage.source_plan import State
from search.judgements.reviews import Reviews
from search.models import CoveredSource, Judgement, SearchJob, Sighting, Subject, Watch
from search.subjects.chronology import chronology, reviews_of
from search.subjects.places import Route


class SubjectCounts(NamedTuple):
    sightings: int  # in its chronology
    inbox: dict[str, int]  # as from `tally`


def unjudged(reviews: Reviews, hits: QuerySet[Sighting]) -> list[Sighting]:
    """Likely ones first, and each once, however many of the searches found it.

    A hit is left out if most of it was on the screen when a verdict was given. It is not given
    that verdict.
    """
    judged = [review for review in reviews if review.verdict]
    seen: dict[object, list[tuple[Route, UUID | None]]] = defaultdict(list)
    for review in judged:
        route = Route(review.judged)
        seen[route.picture].append((route, None))
    rows = hits.defer("support").prefetch_related("video", "still").order_by()
    offered = []
    for hit in sorted(rows, key=_best_first):
        # Two that one search found are two, however close. A recalled one it did not find.
        route, finder = Route(hit), None if hit.recalled else hit.search_id
        others = (other for other, by in seen[route.picture] if not finder or by != finder)
        if not reviews.on(hit).verdict and not any(map(route.repeats, others)):
            seen[route.picture].append((route, finder))
            offered.append(hit)
    return offered


def _best_first(hit: Sighting) -> tuple[bool, float, int]:
    return hit.strength != Sighting.Strength.LIKELY, -hit.score, hit.pk


def watched_hits(subject: Subject) -> QuerySet[Sighting]:
    """Where a source had to be searched again, only those of the last search."""
    again = CoveredSource.objects.filter(
        video=OuterRef("video"),
        state=State.SEARCHED,
        search__watching=OuterRef("search__watching"),
        search__created__gt=OuterRef("search__created"),
    )
    return Sighting.objects.filter(~Exists(again), search__in=_done_watches([subject]))


def inbox(subject: Subject) -> list[Sighting]:
    return unjudged(reviews_of(subject), watched_hits(subject))


def first_found(subject: Subject) -> list[Sighting]:
    """What its views' first searches found in the footage that was already there."""
    searches = [view.search for view in subject.searched_views if view.search.coverage]
    return unjudged(reviews_of(subject), Sighting.objects.filter(search__in=searches))


def tally(hits: Sequence[Sighting]) -> dict[str, int]:
    """Any footage has weak matches, so they are counted apart, as the pages fold them away."""
    weak = sum(hit.scores_weakly for hit in hits)
    likely = sum(hit.strength == Sighting.Strength.LIKELY for hit in hits)
    return {"count": len(hits) - weak, "likely": likely, "weak": weak}


def counts_of(subjects: Sequence[Subject]) -> dict[UUID, SubjectCounts]:
    """Every page asks for these, so they are kept until a hit or a judgement comes or goes."""
    keys = [key for subject in subjects for key in subject.query_keys]
    judged = Judgement.objects.filter(query_key__in=keys).order_by().values_list("query_key")
    watches = _done_watches(subjects).order_by().values_list("watching__query_key")
    versions = defaultdict(list)
    for rows in (
        judged.annotate(Count("pk"), Max("pk")),
        watches.annotate(Count("sightings"), Max("finished")),
    ):
        for key, *version in rows:
            versions[key].append(version)
    counts = {}
    for subject in subjects:
        own = repr([(key, versions[key]) for key in subject.query_keys])
        name = f"counts-{hashlib.sha256(own.encode()).hexdigest()}"
        if (known := cache.get(name)) is None:
            cache.set(name, known := _count(subject), timeout=None)
        counts[subject.pk] = known
    return counts


def _count(subject: Subject) -> SubjectCounts:
    reviews = reviews_of(subject)
    waiting = unjudged(reviews, watched_hits(subject))
    return SubjectCounts(len(chronology(subject, reviews)), tally(waiting))


def _done_watches(subjects: Sequence[Subject]) -> QuerySet[SearchJob]:
    watches = Watch.objects.filter(watching__subject__in=subjects, watching__is_removed=False)
    return watches.filter(status=Watch.Status.DONE)
