"""Closes a case, which erases all that it holds but its members and its audit log."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from indexing.cases import audit
from indexing.cases.holds import require_no_hold
from indexing.footage.deletion import delete_video
from indexing.footage.index_folders import remove_folders
from indexing.jobs.reserve import using_reserve
from indexing.models import Case, Video, WatchedFile
from search.exhibits.links import revoke_all
from search.models import InboxNotice, SearchJob, Share
from search.retention.deletion import delete_subject, erase_searches


def close_case(user: User | None, case: Case) -> None:
    """It is out of reach at once. The erasing is in short steps, and can be taken up again."""
    _mark_closed(user, case)
    case.refresh_from_db()
    _erase(user, case)


def finish_closing() -> None:
    """After an interruption, and for what a worker or a request wrote at the last moment."""
    for case in Case.objects.exclude(closed=None):
        if case.videos.exists() or case.subjects.exists() or searches_only_in(case).exists():
            _erase(None, case)
    folders = list((settings.DATA_DIR / "cache" / "videos").glob("*"))
    kept = {key.hex for key in Video.objects.values_list("storage_key", flat=True)}
    remove_folders(*(folder for folder in folders if folder.name not in kept))


def searches_only_in(case: Case) -> QuerySet[SearchJob]:
    """One that also covers an open case is that case's too, and only loses these sightings."""
    others = Case.objects.filter(closed=None).exclude(pk=case.pk)
    shared = SearchJob.objects.filter(cases__in=others)
    return case.searches.exclude(pk__in=shared.values("pk"))


@using_reserve
@transaction.atomic
def _mark_closed(user: User | None, case: Case) -> None:
    require_no_hold([case])
    row = Case.objects.filter(pk=case.pk, closed=None)
    if row.update(closed=timezone.now(), camera_corrections={}):
        shares = Share.objects.current().of_case(case)
        revoke_all(user, shares, "a case that it showed was closed")
        audit.record(user, "closed", case, case.name, sources=case.videos.count())


def _erase(user: User | None, case: Case) -> None:
    for video in list(case.videos.all()):  # first, as this is what makes room on a full disk
        delete_video(video, user)
    for subject in list(case.subjects.all()):
        delete_subject(user, subject)
    _erase_the_rest(case)


@using_reserve
@transaction.atomic
def _erase_the_rest(case: Case) -> None:
    erase_searches(searches_only_in(case))
    # One that an open case shares lost its files with any of this case's footage that it showed.
    case.exports.exclude(cases__in=Case.objects.filter(closed=None)).delete()
    for model in (WatchedFile, InboxNotice):
        model.objects.filter(case=case).delete()
