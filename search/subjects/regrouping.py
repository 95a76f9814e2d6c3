"""Merges two subjects that are one, and splits one that is two.

A judgement keeps its pixels, its author and its time. Only its key may change, which is logged.
"""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction

from search.filters.scope import FilterError
from search.judgements.reviews import Review, judgements_of
from search.models import Judgement, Subject, SubjectView
from search.searches.creation import Member, SearchRequest, draft_search
from search.subjects.chronology import ChronologyEntry, chronology
from search.subjects.services import first_view, open_subject, require_room


@transaction.atomic
def merge_subjects(user: Member, subject: Subject, other: Subject) -> None:
    """The other ends. Its name, reference and description are added to the description."""
    if other.pk == subject.pk or other.case_id != subject.case_id:
        raise FilterError("subject", "Choose another subject of the same case.")
    require_room(SubjectView.objects.filter(subject__in=[subject, other], is_removed=False).count())
    known_as = " ".join(filter(None, [other.name, other.reference and f"({other.reference})"]))
    texts = [subject.description, f"Merged with {known_as}.", other.description]
    subject.description = "\n".join(filter(None, texts))
    pairs = [*subject.overlapping_cameras, *other.overlapping_cameras]
    subject.overlapping_cameras = sorted(map(list, {tuple(sorted(pair)) for pair in pairs}))
    subject.watched |= other.watched
    subject.save()
    by_hand = judgements_of(other).filter(query_key=other.pk)
    moved = _give_key(list(by_hand.values_list("pk", flat=True)), subject.pk)
    views = list(other.views.values_list("pk", flat=True))
    other.views.update(subject=subject)
    other.shares.update(subject=subject)
    other.exports.update(subject=subject)
    subject.log(user, "merged", other=other.pk, name=other.name, views=views, judgements=moved)
    other.delete()


@transaction.atomic
def split_subject(
    user: Member,
    subject: Subject,
    views: Collection[int] = (),
    hits: Collection[int] | None = None,
    **fields: Any,
) -> Subject:
    """Move views, and sightings of the chronology, to a new subject.

    Without `hits`, those go that were confirmed in the views' searches. Without `views`, the new
    subject is searched for by its first sighting.
    """
    own = {view.pk: view for view in subject.views.filter(is_removed=False)}
    entries = {entry.review.history[0].pk: entry for entry in chronology(subject)}
    for field, asked, known in (("views", views, own), ("hits", hits or (), entries)):
        if unknown := set(asked) - known.keys():
            raise FilterError(field, f"The subject has no {field[:-1]} {min(unknown)}.")
    if not views and not hits:
        raise FilterError("hits", "Choose the views or sightings that are of someone else.")
    if own.keys() <= set(views):
        raise FilterError("views", "At least one view must stay.")
    keys = {own[pk].query_key for pk in views}
    if hits is None:
        hits = [pk for pk, entry in entries.items() if entry.shown.query_key in keys]
    going = [entry for pk, entry in entries.items() if pk in hits]
    staying = [entry for pk, entry in entries.items() if pk not in hits]

    new = open_subject(user, subject.case, stated_kind=subject.stated_kind, **fields)
    subject.views.filter(pk__in=views).update(subject=new)
    moved = _give_key([row.pk for row in _rows(going) if row.query_key not in keys], new.pk)
    kept = _give_key([row.pk for row in _rows(staying) if row.query_key in keys], subject.pk)
    if not views:
        shown = going[0].shown
        asked_for = SearchRequest(video=shown.video_id, frame=shown.frame, box=shown.box)
        search = draft_search(user, asked_for).search
        search.query_key = uuid4()
        first_view(user, new, search, None)
    subject.log(user, "split", other=new.pk, views=list(views), judgements=moved, kept=kept)
    return new


def _rows(entries: Sequence[ChronologyEntry]) -> list[Judgement]:
    reviews: list[Review] = [each for entry in entries for each in (entry.review, *entry.repeats)]
    return [row for review in reviews for row in review.history]


def _give_key(judgements: list[int], key: UUID) -> list[int]:
    Judgement.objects.filter(pk__in=judgements).update(query_key=key)
    return judgements
