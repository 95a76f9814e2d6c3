"""A subject's confirmed sightings, across all cameras and searches, in order of corrected time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from search.judgements.reviews import Review, Reviews, judgements_of
from search.models import Appearance, Judgement, Subject, Verdict
from search.subjects.places import Route


@dataclass
class ChronologyEntry:
    """One time that the subject was in view."""

    review: Review  # the verdicts and notes, which `judgements.services.reader` may show to a user
    repeats: list[Review] = field(default_factory=list)  # shorter sightings of the same moment
    gap: float | None = None  # seconds since it was last in view. None if that is not known.

    @property
    def shown(self) -> Judgement:
        """The video, frame, box, stretch and path that were confirmed."""
        return self.review.judged

    @property
    def stretch(self) -> tuple[datetime, datetime] | None:
        return clock_stretch(self.shown)


def clock_stretch(shown: Appearance) -> tuple[datetime, datetime] | None:
    """When it starts and ends by the corrected clock. None if its footage has no time."""
    taken = shown.still.recorded_in_file if shown.still else None
    start, end = (shown.video.clock_time(each, taken) for each in (shown.start, shown.end))
    return (start, end) if start and end else None


def reviews_of(subject: Subject) -> Reviews:
    return Reviews(judgements_of(subject).defer("support").prefetch_related("video", "still"))


def confirmed(reviews: Reviews) -> list[Review]:
    """A sighting that any member has rejected is disputed, and so is not among them."""
    return [review for review in reviews if review.verdict == Verdict.CONFIRMED]


def chronology(subject: Subject, reviews: Reviews | None = None) -> list[ChronologyEntry]:
    """Earliest first. Undated sightings come last, each source's together."""
    entries = sorted(_entries(confirmed(reviews or reviews_of(subject))), key=_order)
    last_seen: datetime | None = None
    for entry in entries:
        if stretch := entry.stretch:
            if last_seen:
                entry.gap = max((stretch[0] - last_seen).total_seconds(), 0)
            last_seen = max(stretch[1], last_seen or stretch[1])
    return entries


def _entries(reviews: Iterable[Review]) -> list[ChronologyEntry]:
    """A man and the tattoo on his arm may each have been confirmed, but he passed only once."""
    by_picture: dict[object, list[tuple[Route, ChronologyEntry]]] = defaultdict(list)
    for review in sorted(reviews, key=_size, reverse=True):
        route = Route(review.judged)
        others = by_picture[route.picture]
        if entry := next((entry for other, entry in others if route.lies_on(other)), None):
            entry.repeats.append(review)
        else:
            others.append((route, ChronologyEntry(review)))
    return [entry for found in by_picture.values() for _, entry in found]


def _size(review: Review) -> tuple[float, float]:
    shown = review.judged
    return shown.end - shown.start, shown.box[2] * shown.box[3]


def _order(entry: ChronologyEntry) -> tuple[bool, float, int, int]:
    start = entry.stretch[0].timestamp() if entry.stretch else 0
    return not entry.stretch, start, entry.shown.video_id, entry.shown.frame
