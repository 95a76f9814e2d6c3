"""A subject's sightings as the API gives them, which is in the shape of a search's hits."""

from collections.abc import Sequence
from typing import Any

from django.urls import reverse
from rest_framework.request import Request

from indexing.times.parsing import local_text
from search.api.hits import describe_rows
from search.judgements.reviews import Review, Reviews
from search.models import Sighting, Subject
from search.subjects.chronology import ChronologyEntry, clock_stretch
from search.subjects.conflicts import Claim, Conflict

Described = dict[str, Any]


def as_hit(review: Review) -> Sighting:
    """Unsaved. Its id is that of the first judgement, so it stays the same as more are given."""
    judged = review.judged
    hit = Sighting(pk=review.history[0].pk, rank=0, **judged.appearance(without="support"))
    hit.video, hit.still, hit.is_drawn = judged.video, judged.still, judged.is_drawn
    return hit


def describe_reviews(
    request: Request, subject: Subject, reviews: Sequence[Review]
) -> dict[int, Described]:
    """By id. One whose footage has just been deleted is left out."""
    address = _address(request, "api:subject-detail", subject.pk)
    known = Reviews(row for review in reviews for row in review.history)
    rows = {review.history[0].pk: as_hit(review) for review in reviews}
    hits = describe_rows([*rows.values()], known, request.user, lambda _hit: address)
    for hit in hits:
        del hit["search"]
        stretch = clock_stretch(rows[hit["id"]]) or (None, None)
        hit["starts"], hit["ends"] = (local_text(each, subject.case.zone) for each in stretch)
        hit["duration"], hit["views"] = round(hit["end"] - hit["start"], 3), []
    return {hit["id"]: hit for hit in hits}


def describe_chronology(
    request: Request, subject: Subject, entries: Sequence[ChronologyEntry]
) -> list[Described]:
    reviews = [review for entry in entries for review in (entry.review, *entry.repeats)]
    hits = describe_reviews(request, subject, reviews)
    views = {view.query_key: view.pk for view in subject.searched_views}
    return [
        hit
        | {"gap": entry.gap, "view": views.get(entry.shown.query_key)}
        | {"repeats": [hits[review.history[0].pk] for review in entry.repeats]}
        for entry in entries
        if (hit := hits.get(entry.review.history[0].pk))
    ]


def describe_conflicts(request: Request, conflicts: Sequence[Conflict]) -> list[Described]:
    claims = [claim for conflict in conflicts for claim in conflict.claims]
    hits: dict[int, Described] = {}
    for subject in {claim.subject for claim in claims}:
        own = {
            id(review): review
            for claim in claims
            if claim.subject == subject
            for review in (claim.review, *claim.repeats)
        }
        hits |= describe_reviews(request, subject, list(own.values()))

    def describe(claim: Claim) -> Described:
        return {
            "subject": claim.subject.pk,
            "name": claim.subject.name,
            "page": _address(request, "frontend:subject", claim.subject.pk),
            "hit": hits[claim.review.history[0].pk],
            "repeats": [hits[review.history[0].pk] for review in claim.repeats],
        }

    return [
        {"kind": conflict.kind, "claims": [*map(describe, conflict.claims)]}
        for conflict in conflicts
        if all(claim.review.history[0].pk in hits for claim in conflict.claims)
    ]


def describe_offers(
    request: Request, hits: Sequence[Sighting], reviews: Reviews
) -> list[Described]:
    """They are of any of its searches."""
    searches = {hit.search_id for hit in hits}
    addresses = {pk: _address(request, "api:search-detail", pk) for pk in searches}
    described = describe_rows(hits, reviews, request.user, lambda hit: addresses[hit.search_id])
    return [hit | {"query_crop": f"{addresses[hit['search']]}crop/"} for hit in described]


def _address(request: Request, name: str, pk: object) -> str:
    return request.build_absolute_uri(reverse(name, args=[pk]))
