"""Finds what has been confirmed and cannot all be true."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import combinations, product
from typing import NamedTuple

from search.judgements.reviews import DISPUTED, Review, Reviews, judgements_of
from search.models import Subject
from search.searches.overlaps import overlaps, wearers
from search.subjects.chronology import chronology, clock_stretch, confirmed, reviews_of
from search.subjects.places import Route

_ROUND = 0.5  # intersection over union of a sighting with the visit that it is
_AT_ONCE = 1.0  # seconds. Clocks are set no finer.


class ConflictKind(StrEnum):
    TWO_SUBJECTS = "two_subjects"  # one visit is confirmed for both
    TWO_PLACES = "two_places"
    DISPUTED = "disputed"  # one member confirmed it, and another rejected it


class Claim(NamedTuple):
    subject: Subject
    review: Review
    repeats: Sequence[Review] = ()  # as in the chronology


class Conflict(NamedTuple):
    kind: ConflictKind
    claims: Sequence[Claim]  # the subject's own first


class _Placed(NamedTuple):
    claim: Claim
    route: Route
    visit: int | None  # that it is, or lies on


def conflicts_of(subject: Subject, reviews: Reviews | None = None) -> list[Conflict]:
    reviews = reviews or reviews_of(subject)
    disputed = [Claim(subject, each) for each in reviews if each.verdict == DISPUTED]
    conflicts = [Conflict(ConflictKind.DISPUTED, [claim]) for claim in disputed]
    if subject.kind == Subject.Kind.THING:
        return conflicts
    own = _placed(subject, reviews)
    return [*_with_others(subject, own), *_in_two_places(subject, own), *conflicts]


def _placed(subject: Subject, reviews: Reviews) -> list[_Placed]:
    """Without a man's car, which others may drive, and which may be parked while he walks."""
    if not confirmed(reviews):
        return []
    entries = chronology(subject, reviews)
    places = [(each.shown.video_id, each.shown.frame, each.shown.box) for each in entries]
    other_kind = {Subject.Kind.PERSON, Subject.Kind.VEHICLE} - {subject.kind}
    other_keys = {v.query_key for v in subject.views.all() if v.search.sought in other_kind}
    placed = []
    for entry, found, wearer in zip(entries, overlaps(places), wearers(places), strict=True):
        visit = found[0].visit if found and found[0].iou >= _ROUND else None
        if not (visit.group in other_kind if visit else entry.shown.query_key in other_keys):
            claim = Claim(subject, entry.review, entry.repeats)
            placed.append(_Placed(claim, Route(entry.shown), visit.pk if visit else wearer))
    return placed


def _with_others(subject: Subject, own: Sequence[_Placed]) -> Iterator[Conflict]:
    videos = {each.claim.review.judged.video_id for each in own}
    others = subject.case.subjects.exclude(pk=subject.pk).prefetch_related("views__search")
    for other in others if videos else ():
        if other.kind != subject.kind:
            continue
        rows = judgements_of(other).filter(video__in=videos)
        theirs = _placed(other, Reviews(rows.prefetch_related("video", "still")))
        for one, two in product(own, theirs):
            if _is_one_visit(one, two):
                yield Conflict(ConflictKind.TWO_SUBJECTS, [one.claim, two.claim])


def _is_one_visit(one: _Placed, two: _Placed) -> bool:
    if one.visit and two.visit:
        return one.visit == two.visit
    return one.route.repeats(two.route) or two.route.repeats(one.route)


def _in_two_places(subject: Subject, own: Sequence[_Placed]) -> Iterator[Conflict]:
    overlapping = {frozenset(pair) for pair in subject.overlapping_cameras}
    timed = [(each, _seconds(each.claim.review)) for each in own]
    for (one, when), (two, then) in combinations(timed, 2):
        first, second = one.claim.review.judged, two.claim.review.judged
        if first.video_id == second.video_id:
            is_conflict = _is_someone_else(one, two) and one.route.is_apart_from(two.route)
        else:
            cameras = frozenset(each.video.camera or each.video.name for each in (first, second))
            is_elsewhere = len(cameras) > 1 and cameras not in overlapping
            is_conflict = is_elsewhere and _is_at_once(when, then)
        if is_conflict:
            yield Conflict(ConflictKind.TWO_PLACES, [one.claim, two.claim])


def _is_someone_else(one: _Placed, two: _Placed) -> bool:
    """His hat and his bag never touch either. So without visits, both must be of one view."""
    if one.visit and two.visit:
        return one.visit != two.visit
    return one.claim.review.judged.query_key == two.claim.review.judged.query_key


def _seconds(review: Review) -> tuple[float, float] | None:
    """None unless its time is its own. A time that was typed for a folder is no picture's."""
    shown = review.judged
    stretch = clock_stretch(shown)
    if not stretch or (shown.still and not shown.still.recorded_in_file):
        return None
    return stretch[0].timestamp(), stretch[1].timestamp()


def _is_at_once(one: tuple[float, float] | None, two: tuple[float, float] | None) -> bool:
    if not one or not two:
        return False
    shared = min(one[1], two[1]) - max(one[0], two[0])
    return shared >= min(_AT_ONCE, one[1] - one[0], two[1] - two[0])
