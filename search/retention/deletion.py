"""Deletes searches and subjects, with their pictures and the verdicts that nothing else shows."""

from collections.abc import Iterable
from functools import partial
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from indexing.cases.holds import DeletionRefused, require_no_hold
from indexing.jobs.reserve import using_reserve
from search.exhibits.links import revoke_all
from search.models import Judgement, SearchJob, Share, Subject, SubjectView
from search.pictures import remove_query_pictures


def check_search(search: SearchJob) -> None:
    """Raises DeletionRefused."""
    require_no_hold([*search.cases.all(), *filter(None, [search.query_case_id])])
    if view := SubjectView.objects.filter(Q(search=search) | Q(pk=search.watching_id)).first():
        raise DeletionRefused(
            f"This search is part of the subject “{view.subject.name}”, and goes only with that."
        )


@using_reserve
@transaction.atomic
def delete_search(user: User, search: SearchJob) -> None:
    check_search(search)
    searches = SearchJob.objects.filter(pk=search.pk)
    verdicts = judgements_going(searches)
    revoke_all(user, search.shares.current(), "its search was deleted")
    search.log(user, "deleted", name=search.name, picture=search.image_sha256)
    verdicts.delete()
    erase_searches(searches)


@using_reserve
@transaction.atomic
def delete_subject(user: User | None, subject: Subject) -> None:
    require_no_hold([subject.case_id])
    searches = searches_going(subject)
    shares = Share.objects.current().filter(Q(subject=subject) | Q(search__in=searches))
    revoke_all(user, shares, "its subject was deleted")
    subject.log(user, "deleted", name=subject.name, reference=subject.reference)
    judgements_going(searches, subject).delete()
    going = list(searches)
    Subject.objects.filter(pk=subject.pk).delete()  # and so its views, which held those back
    erase_searches(going)


def searches_going(subject: Subject) -> QuerySet[SearchJob]:
    """Those that hold its views, and those that watched for it. Members' own searches stay."""
    views = subject.views.all()
    return SearchJob.objects.filter(Q(pk__in=views.values("search")) | Q(watching__in=views))


def judgements_going(
    searches: QuerySet[SearchJob], subject: Subject | None = None
) -> QuerySet[Judgement]:
    """Those which no other search or subject would show."""
    own = Q(query_key=OuterRef("query_key"), cases=OuterRef("video__case"))
    shown_here = Q(Exists(searches.filter(own)))
    others = SearchJob.objects.exclude(pk__in=searches.values("pk")).filter(own)
    views = SubjectView.objects.filter(
        query_key=OuterRef("query_key"), subject__case=OuterRef("video__case")
    )
    keys: list[UUID] = list(searches.values_list("query_key", flat=True).distinct())
    if subject:
        shown_here, views = Q(video__case=subject.case_id), views.exclude(subject=subject)
        keys = subject.query_keys
    return Judgement.objects.filter(shown_here, ~Exists(others), ~Exists(views), query_key__in=keys)


def erase_searches(searches: Iterable[SearchJob]) -> None:
    """In the caller's transaction. A worker that has one learns of it at its next heartbeat."""
    for search in list(searches):
        transaction.on_commit(partial(remove_query_pictures, search))
        SearchJob.objects.filter(pk=search.pk).delete()
