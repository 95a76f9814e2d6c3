"""A subject's searches, which are ordinary ones: for each view, taught by its verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import chain, zip_longest
from typing import TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from indexing.boxes import is_same_box
from indexing.engine.profiles import PROFILES, PaperProfile
from indexing.models import Video
from indexing.networks import store
from search.coverage.source_plan import Cause
from search.filters.ranges import DateFilter
from search.filters.scope import FilterError
from search.judgements.examples import Example, example, first_examples
from search.judgements.reviews import Review, Reviews
from search.models import (
    DEFAULT_LIMIT,
    HIGHEST_LIMIT,
    SEARCH_NAME_LENGTH,
    Judgement,
    SearchJob,
    Sought,
    Subject,
    SubjectView,
    Verdict,
)
from search.searches.creation import queue_search
from search.searches.queries import VIEWS_CUT_OFF, copy_fields, draw_on, take_views
from search.subjects.chronology import clock_stretch, reviews_of

AnySearch = TypeVar("AnySearch", bound=SearchJob)

PICTURE_DELETED = "The footage that a view was drawn on has been deleted. Replace that view."
MOST_EXAMPLES = 30  # of each verdict
WHOLE_THINGS = (Sought.PERSON, Sought.VEHICLE)
_SAME_SHAPE = 1.5  # the most by which the proportions of two boxes round one thing differ


def obstacle(view: SubjectView) -> str:
    """Why it cannot be searched with now, or blank."""
    first = view.search
    if not first.has_picture:
        return PICTURE_DELETED
    if first.views_cut_off and not first.track_id:
        return VIEWS_CUT_OFF
    return store.missing() if first.sought in WHOLE_THINGS else ""


def sought_by(view: SubjectView) -> str:
    """What its first search took it for, unless that was for lack of the models."""
    first = view.search
    lacked_models = Cause.MODELS in (first.coverage or {}).get("pattern_only", ())
    return first.asked_as if lacked_models or store.missing() else first.sought


def search_with(view: SubjectView, kind: type[AnySearch]) -> AnySearch:
    """An unsaved search for the view, with no filters."""
    first = view.search
    search = kind(query_key=view.query_key, sought=sought_by(view))
    same = "image_sha256", "asked_as", "any_orientation", "profile", "visit_id", "recognised"
    copy_fields(first, search, same)
    draw_on(search, first.video, first.frame, first.box)
    take_views(search, first, "view")
    return search


def examples_for(view: SubjectView, reviews: Iterable[Review]) -> list[Example]:
    """The judged sightings that show what the view does: the best of each camera in turn."""
    first = view.search
    if isinstance(PROFILES[first.profile], PaperProfile):
        return []
    keys = {view.query_key}
    if first.sought == Sought.PERSON:  # he has one body, but may have two tattoos or two cars
        keys |= {v.query_key for v in view.subject.views.all() if v.search.sought == Sought.PERSON}
    by_camera = defaultdict(list)
    for review in sorted(reviews, key=_most_telling):
        shown = review.judged
        is_by_hand = shown.query_key == view.subject_id and _has_shape_of(shown.box, first.box)
        is_wanted = review.verdict in Verdict.values and not _is_query_of(first, shown)
        if is_wanted and (shown.query_key in keys or is_by_hand):
            chosen = example(shown.video, shown.frame, shown.box, review.verdict)
            by_camera[review.verdict, shown.video.camera].append(chosen)
    return [each for each in chain(*zip_longest(*by_camera.values())) if each]


def _most_telling(review: Review) -> float:
    """The latest that was confirmed, and the closest look-alike that was rejected."""
    return -review.judged.score if review.verdict == Verdict.REJECTED else -review.judged.pk


def _has_shape_of(box: Sequence[float], other: Sequence[float]) -> bool:
    return 1 / _SAME_SHAPE <= box[2] * other[3] / (box[3] * other[2]) <= _SAME_SHAPE


def _is_query_of(search: SearchJob, shown: Judgement) -> bool:
    is_same_frame = (search.video_id, search.frame) == (shown.video_id, shown.frame)
    return is_same_frame and is_same_box(search.box, shown.box)


def find_more(user: User | AnonymousUser, subject: Subject) -> list[SearchJob]:
    return _queue(user, subject, "Find more", _searches(subject, reviews_of(subject)))


def search_around(
    user: User | AnonymousUser, subject: Subject, shown: Judgement, minutes: float
) -> list[SearchJob]:
    """The other cameras, for so many minutes after a sighting or, if negative, before it."""
    field = "after" if minutes > 0 else "before"
    if not (stretch := clock_stretch(shown)):
        raise FilterError(field, "This footage has no time. Give it one in the library.")
    edge, video = stretch[minutes > 0], shown.video
    start, end = sorted([edge, edge + timedelta(minutes=minutes)])
    others = Video.objects.filter(case=subject.case_id).exclude(pk=video.pk)
    others = others.exclude(camera=video.camera) if video.camera else others
    if not (cameras := set(others.values_list("camera", flat=True))):
        raise FilterError(field, "The case has no footage from another camera.")
    searches = _searches(subject, reviews_of(subject), shown)
    for search in searches:
        search.dates = DateFilter(start, end)
        if "" in cameras:
            search.in_videos = sorted(others.values_list("pk", flat=True))
        else:
            search.cameras = sorted(cameras)
    return _queue(user, subject, "Where next?" if minutes > 0 else "Where from?", searches)


def _searches(
    subject: Subject, reviews: Reviews, nearest: Judgement | None = None
) -> list[SearchJob]:
    """The `nearest` sighting comes first among the examples, as it has that day's clothes."""
    views = subject.searched_views
    if refusal := next(filter(None, map(obstacle, views)), ""):
        raise FilterError("views", refusal)
    place = nearest and (nearest.video_id, nearest.frame)
    searches = []
    for view in views:
        examples = examples_for(view, reviews)
        examples.sort(key=lambda each: (each["video"], each["frame"]) != place)
        for lesson in _lessons(view, examples):
            search = search_with(view, SearchJob)
            search.examples = lesson + search.examples
            # What was judged will be found again, and must not use up the list.
            search.limit = min(DEFAULT_LIMIT + len(list(reviews)), HIGHEST_LIMIT)
            searches.append(search)
    return searches


def _lessons(view: SubjectView, examples: list[Example]) -> list[list[Example]]:
    """The examples of each search. The forests take a few at a time, so they may need several."""
    from search.engine.query import MAX_EXAMPLES

    examples = first_examples(examples, MOST_EXAMPLES)
    if sought_by(view) in WHOLE_THINGS:
        return [examples]
    confirmed = [each for each in examples if each["verdict"] == Verdict.CONFIRMED]
    rejected = examples[len(confirmed) :][:MAX_EXAMPLES]
    starts = range(0, len(confirmed) or 1, MAX_EXAMPLES)
    return [confirmed[start : start + MAX_EXAMPLES] + rejected for start in starts]


@transaction.atomic
def _queue(
    user: User | AnonymousUser, subject: Subject, purpose: str, searches: list[SearchJob]
) -> list[SearchJob]:
    for search in searches:
        search.created_by_id, search.name = user.pk, search_name(subject, purpose)
        queue_search(user, search, [subject.case])
    return searches


def search_name(subject: Subject, purpose: str = "") -> str:
    ending = purpose and f" · {purpose}"
    return subject.name[: SEARCH_NAME_LENGTH - len(ending)] + ending
