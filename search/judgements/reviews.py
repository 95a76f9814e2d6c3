"""Reads judgements: what each member now says of a sighting, and what that comes to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Any, Self
from uuid import UUID

from django.db.models import Prefetch, Q, QuerySet

from indexing.boxes import is_same_box
from indexing.models import Video
from search.models import Appearance, Judgement, SearchJob, Sighting, Subject, SubjectView, Verdict

DISPUTED = "disputed"  # members have given opposite verdicts
OUTCOMES = [*Verdict.values, DISPUTED]
_NEARLY_SECONDS = 1.0


@dataclass(frozen=True)
class Opinion:
    """What one member now says, and since when."""

    author_id: int | None
    author_name: str
    verdict: str
    judged: datetime | None
    note: str
    noted: datetime | None
    note_cases: list[int]

    @classmethod
    def of(cls, history: Sequence[Judgement]) -> Self:
        def since(field: str) -> datetime | None:
            value, moment = getattr(history[-1], field), None
            for row in reversed(history):
                if not value or getattr(row, field) != value:
                    break
                moment = row.created
            return moment

        last = history[-1]
        said = last.verdict, since("verdict"), last.note, since("note"), last.note_cases
        return cls(last.author_id, last.author_name, *said)


def first_verdict(opinions: Iterable[Opinion]) -> Opinion | None:
    return min((each for each in opinions if each.verdict), key=attrgetter("judged"), default=None)


def latest_note(opinions: Iterable[Opinion]) -> Opinion | None:
    return max((each for each in opinions if each.note), key=attrgetter("noted"), default=None)


@dataclass
class Review:
    """All that has been said of one box on one frame, oldest first."""

    history: list[Judgement]

    @cached_property
    def _standing(self) -> list[Opinion]:
        """A member has two, if they judged it for each of two subjects that were then merged."""
        by_author = defaultdict(list)
        for row in self.history:
            by_author[row.author_id or row.author_name, row.query_key].append(row)
        opinions = map(Opinion.of, by_author.values())
        return [each for each in opinions if each.verdict or each.note]

    @cached_property
    def opinions(self) -> list[Opinion]:
        """One for each member."""
        merged: dict[object, Opinion] = {}
        for each in self._standing:
            first = merged.setdefault(author := each.author_id or each.author_name, each)
            verdict, note = first if first.verdict else each, first if first.note else each
            merged[author] = replace(note, verdict=verdict.verdict, judged=verdict.judged)
        return list(merged.values())

    @property
    def verdict(self) -> str:
        """One of OUTCOMES, or blank."""
        given = {each.verdict for each in self._standing} - {""}
        return DISPUTED if len(given) > 1 else next(iter(given), "")

    @property
    def judged(self) -> Judgement:
        """What was on the screen."""
        return self.history[-1]

    def show_on(self, hit: Appearance) -> tuple[float, float] | None:
        """Make a hit show just what was judged. Gives its own stretch, if that went further."""
        if not self.opinions:
            return None
        own = hit.start, hit.end
        for name in (
            "revision",
            "stored_time",
            "stored_box",
            "stored_start",
            "stored_end",
            "stored_path",
            "stored_views",
        ):
            setattr(hit, name, getattr(self.judged, name))
        return own if max(hit.start - own[0], own[1] - hit.end) > _NEARLY_SECONDS else None


class Reviews:
    """The reviews of one thing or subject, by place."""

    def __init__(self, judgements: Iterable[Judgement]) -> None:
        self._by_frame: dict[tuple[int, int], list[Review]] = defaultdict(list)
        for row in judgements:
            if not (review := self.on(row)).history:
                self._by_frame[row.video_id, row.frame].append(review)
            review.history.append(row)

    @classmethod
    def of(cls, search: SearchJob) -> Self:
        return cls(judgements_in(search).defer("support").prefetch_related("video"))

    def __iter__(self) -> Iterator[Review]:
        return (review for reviews in self._by_frame.values() for review in reviews)

    def at(self, video: int, frame: int, box: Sequence[float]) -> Review:
        """Empty, if nobody has judged that."""
        reviews = self._by_frame.get((video, frame), ())
        return next((each for each in reviews if is_same_box(each.judged.box, box)), Review([]))

    def on(self, hit: Appearance) -> Review:
        """Likewise. A box that was drawn on one frame is not a stretch that has that frame."""
        for review in self._by_frame.get((hit.video_id, hit.frame), ()):
            both = hit, review.judged
            lasts = any(each.stored_start != each.stored_end for each in both)
            is_other = lasts and any(each.is_drawn for each in both)
            if is_same_box(review.judged.box, hit.box) and not is_other:
                return review
        return Review([])


def judgements_in(search: SearchJob) -> QuerySet[Judgement]:
    """Those for the same thing or subject, in its cases, whichever search they were given in."""
    wanted = Q(query_key=search.query_key)
    for key, case in _shared_keys([search.query_key])[search.query_key]:
        wanted |= Q(query_key=key, video__case=case)
    return Judgement.objects.filter(wanted, video__case__searches=search)


def judgements_of(subject: Subject) -> QuerySet[Judgement]:
    return Judgement.objects.filter(query_key__in=subject.query_keys, video__case=subject.case_id)


def _shared_keys(keys: Iterable[UUID]) -> dict[UUID, set[tuple[UUID, int]]]:
    """For each key, all those of the subjects that have it, each with the subject's case."""
    shared: dict[UUID, set[tuple[UUID, int]]] = defaultdict(set)
    rows = SubjectView.objects.filter(query_key__in=keys).values_list(
        "query_key", "subject", "subject__views__query_key", "subject__case"
    )
    for key, subject, other, case in rows:
        shared[key] |= {(subject, case), (other, case)}
    return shared


def places(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Hits or judgements, with no more read than it takes to tell where they are."""
    videos = Prefetch("video", Video.objects.only("revision", "case"))
    return rows.defer("support", "stored_path", "stored_views").prefetch_related(videos)


def on_judged_frames(
    hits: QuerySet[Sighting], judgements: QuerySet[Judgement]
) -> QuerySet[Sighting]:
    """Narrows the hits to a few among which are all that were judged."""
    return hits.filter(video__in=judgements.values("video"), frame__in=judgements.values("frame"))


def count_verdicts(searches: Collection[SearchJob]) -> dict[UUID, Counter[tuple[str, str]]]:
    """For each search, how many of its hits have each verdict and strength."""
    keys = {search.pk: search.query_key for search in searches}
    shared = _shared_keys(keys.values())
    others = {key for pairs in shared.values() for key, _ in pairs}
    judgements = Judgement.objects.filter(query_key__in={*keys.values(), *others})
    rows = list(places(judgements))
    reviews = {
        key: Reviews(
            row
            for row in rows
            if row.query_key == key or (row.query_key, row.video.case_id) in shared[key]
        )
        for key in set(keys.values())
    }
    counts: dict[UUID, Counter[tuple[str, str]]] = defaultdict(Counter)
    hits = on_judged_frames(Sighting.objects.filter(search__in=keys), judgements).order_by()
    for hit in places(hits):
        if verdict := reviews[keys[hit.search_id]].on(hit).verdict:
            counts[hit.search_id][verdict, hit.strength] += 1
    return counts
