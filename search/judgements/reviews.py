"""Reads judgements: what each member now says of a sighting, and what that comes to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Any, Self
from uuid import UUID

from django.db.models import Prefetch, QuerySet

from indexing.boxes import is_same_box
from indexing.models import Video
from search.models import Appearance, Judgement, SearchJob, Sighting, Verdict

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
    def opinions(self) -> list[Opinion]:
        by_author = defaultdict(list)
        for row in self.history:
            by_author[row.author_id or row.author_name].append(row)
        opinions = map(Opinion.of, by_author.values())
        return [each for each in opinions if each.verdict or each.note]

    @property
    def verdict(self) -> str:
        """One of OUTCOMES, or blank."""
        given = {each.verdict for each in self.opinions} - {""}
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
    """The reviews of one subject, by place."""

    def __init__(self, judgements: Iterable[Judgement]) -> None:
        self._by_frame: dict[tuple[int, int], list[Review]] = defaultdict(list)
        for row in judgements:
            if not (review := self.at(row.video_id, row.frame, row.box)).history:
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
        return self.at(hit.video_id, hit.frame, hit.box)


def judgements_in(search: SearchJob) -> QuerySet[Judgement]:
    """Those of its subject, in its cases, whichever search they were given in."""
    return Judgement.objects.filter(subject=search.subject, video__case__searches=search)


def places(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Hits or judgements, with no more read than it takes to tell where they are."""
    videos = Prefetch("video", Video.objects.only("revision"))
    return rows.defer("support", "stored_path", "stored_views").prefetch_related(videos)


def on_judged_frames(
    hits: QuerySet[Sighting], judgements: QuerySet[Judgement]
) -> QuerySet[Sighting]:
    """Narrows the hits to a few among which are all that were judged."""
    return hits.filter(video__in=judgements.values("video"), frame__in=judgements.values("frame"))


def count_verdicts(searches: Collection[SearchJob]) -> dict[UUID, Counter[tuple[str, str]]]:
    """For each search, how many of its hits have each verdict and strength."""
    judgements = Judgement.objects.filter(subject__in={search.subject for search in searches})
    by_subject = defaultdict(list)
    for row in places(judgements):
        by_subject[row.subject].append(row)
    reviews = {subject: Reviews(rows) for subject, rows in by_subject.items()}
    subjects = {search.pk: search.subject for search in searches if search.subject in reviews}
    counts: dict[UUID, Counter[tuple[str, str]]] = defaultdict(Counter)
    hits = on_judged_frames(Sighting.objects.filter(search__in=subjects), judgements).order_by()
    for hit in places(hits):
        if verdict := reviews[subjects[hit.search_id]].on(hit).verdict:
            counts[hit.search_id][verdict, hit.strength] += 1
    return counts
