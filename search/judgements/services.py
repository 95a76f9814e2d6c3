"""Gives a verdict or a note, and says who may read one."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import QuerySet

from indexing.cases import audit
from indexing.cases.access import memberships_of
from indexing.models import Video
from search.judgements.reviews import Opinion, Review, Reviews, judgements_in, judgements_of
from search.models import Appearance, Judgement, Sighting, Subject, SubjectView


class Question(NamedTuple):
    """What a verdict answers: whether a sighting is of some search's query, or of a subject."""

    query_key: UUID
    judgements: QuerySet[Judgement]  # the answers so far
    readers: set[int | None]  # the cases whose common members may read a note
    logged: dict[str, UUID]


def judge(
    user: User | AnonymousUser, hit: Sighting, client: str = "", sequence: int = 0, **said: str
) -> None:
    """Set the user's own `verdict`, `note` or both. What others have said stays."""
    search = hit.search
    with transaction.atomic():
        readers = {*search.cases.values_list("pk", flat=True), search.query_case_id} - {None}
        question = Question(search.query_key, judgements_in(search), readers, {"search": search.pk})
        _answer(user, question, hit, client, sequence, said)


@transaction.atomic
def judge_for_subject(
    user: User | AnonymousUser,
    subject: Subject,
    shown: Appearance,
    client: str = "",
    sequence: int = 0,
    *,
    view: SubjectView | None = None,
    **said: str,
) -> None:
    """Like `judge`, for anything in the subject's case. The `view` is one that was made from it."""
    key, logged = view.query_key if view else subject.pk, {"for_subject": subject.pk}
    question = Question(key, judgements_of(subject), {subject.case_id}, logged)
    _answer(user, question, shown, client, sequence, said)


def _answer(
    user: User | AnonymousUser,
    question: Question,
    hit: Appearance,
    client: str,
    sequence: int,
    said: dict[str, str],
) -> None:
    Video.objects.select_for_update().filter(pk=hit.video_id).exists()  # one writer at a time
    review = Reviews(question.judgements.filter(video=hit.video_id, frame=hit.frame)).on(hit)
    own = [row for row in review.history if row.author_id == user.pk]
    if client and any(row.client == client and row.sequence >= sequence for row in own):
        return
    shown = review.judged if review.opinions else hit
    # A change has the key of what it changes, so that splitting a subject cannot undo it.
    first_key = review.judged.query_key if review.opinions else question.query_key
    changed: dict[str, str] = {}
    for key, last in ({row.query_key: row for row in own} or {first_key: Judgement()}).items():
        changes = {field: value for field, value in said.items() if value != getattr(last, field)}
        changed |= changes
        # A numbered change is kept even if it changes nothing, so as to stop an older one.
        if changes or client:
            Judgement.objects.create(
                **shown.appearance(),
                **{"verdict": last.verdict, "note": last.note, **changes},
                is_drawn=shown.is_drawn,
                query_key=key,
                author_id=user.pk,
                author_name=user.get_username(),
                note_cases=list(question.readers) if "note" in changes else last.note_cases,
                client=client,
                sequence=sequence,
            )
    if changed:
        place = {**question.logged, "frame": hit.frame, "box": hit.box}
        audit.record_video(user, "judged", hit.video, **place, **changed)


@transaction.atomic
def judge_many(user: User | AnonymousUser, hits: Iterable[Sighting], **change: Any) -> None:
    """Make the same change to all of them, or to none."""
    for hit in hits:
        judge(user, hit, **change)


def reader(user: User | AnonymousUser) -> Callable[[Review], list[Opinion]]:
    """Gives a review's opinions without the notes that were written for other cases' members."""
    cases = set(memberships_of(user).values_list("pk", flat=True))

    def read(review: Review) -> list[Opinion]:
        opinions = (
            each
            if cases.issuperset(each.note_cases) or each.author_id == user.pk
            else replace(each, note="", noted=None)
            for each in review.opinions
        )
        return [each for each in opinions if each.verdict or each.note]

    return read
