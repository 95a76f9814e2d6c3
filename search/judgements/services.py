"""Gives a verdict or a note, and says who may read one."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from indexing.cases import audit
from indexing.cases.access import cases_of
from indexing.models import Video
from search.judgements.reviews import Opinion, Review, Reviews, judgements_in
from search.models import Judgement, Sighting


@transaction.atomic
def judge(
    user: User | AnonymousUser, hit: Sighting, client: str = "", sequence: int = 0, **said: str
) -> None:
    """Set the user's own `verdict`, `note` or both. What others have said stays."""
    Video.objects.select_for_update().filter(pk=hit.video_id).exists()  # one writer at a time
    search = hit.search
    review = Reviews(judgements_in(search).filter(video=hit.video_id, frame=hit.frame)).on(hit)
    own = [row for row in review.history if row.author_id == user.pk]
    if client and any(row.client == client and row.sequence >= sequence for row in own):
        return
    last = own[-1] if own else Judgement()
    changes = {name: value for name, value in said.items() if value != getattr(last, name)}
    # A numbered change is kept even if it changes nothing, so as to stop an older one.
    if not changes and not client:
        return
    readers = {*search.cases.values_list("pk", flat=True), search.query_case_id} - {None}
    shown = review.judged if review.opinions else hit
    Judgement.objects.create(
        **shown.appearance(),
        **{"verdict": last.verdict, "note": last.note, **changes},
        subject=search.subject,
        author_id=user.pk,
        author_name=user.get_username(),
        note_cases=list(readers) if "note" in changes else last.note_cases,
        client=client,
        sequence=sequence,
    )
    if changes:
        place = {"search": search.pk, "frame": hit.frame, "box": hit.box}
        audit.record_video(user, "judged", hit.video, **place, **changes)


@transaction.atomic
def judge_many(user: User | AnonymousUser, hits: Iterable[Sighting], **change: Any) -> None:
    """Make the same change to all of them, or to none."""
    for hit in hits:
        judge(user, hit, **change)


def reader(user: User | AnonymousUser) -> Callable[[Review], list[Opinion]]:
    """Gives a review's opinions without the notes that were written for other cases' members."""
    cases = set(cases_of(user).values_list("pk", flat=True))

    def read(review: Review) -> list[Opinion]:
        opinions = (
            each
            if cases.issuperset(each.note_cases) or each.author_id == user.pk
            else replace(each, note="", noted=None)
            for each in review.opinions
        )
        return [each for each in opinions if each.verdict or each.note]

    return read
