"""Adds, changes, deletes and lists bookmarks. Every member of a case reads them all."""

import math
from collections.abc import Iterable

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q, QuerySet

from indexing.cases.holds import require_no_hold
from indexing.footage.frames import load_survey, require_frame
from indexing.jobs.reserve import using_reserve
from indexing.models import Video
from search.models import Bookmark

MOST_WORDS = 20


@transaction.atomic
def add_bookmark(user: User, video: Video, frame: int, note: str) -> Bookmark:
    """Raises NoSuchFrame. Sent twice, as after a lost answer, it is added once."""
    video.refresh_from_db(fields=["revision"])
    require_frame(video, frame)
    if same := video.bookmarks.filter(author=user, frame=frame, note=note).first():
        return same
    bookmark = video.bookmarks.create(
        still=video.stills.filter(frame=frame).first(),
        frame=frame,
        stored_time=0 if video.is_stills else round(float(load_survey(video).times[frame]), 6),
        revision=video.revision,
        note=note,
        author=user,
        author_name=user.get_username(),
    )
    bookmark.log(user, "bookmarked", note=note)
    return bookmark


def may_edit(user: User | AnonymousUser, bookmark: Bookmark) -> bool:
    return bookmark.author_id is not None and bookmark.author_id == user.pk


def may_delete(user: User | AnonymousUser, bookmark: Bookmark) -> bool:
    return may_edit(user, bookmark) or user.has_perm("search.delete_bookmark")


@transaction.atomic
def change_note(user: User, bookmark: Bookmark, note: str) -> None:
    if note != bookmark.note and Bookmark.objects.filter(pk=bookmark.pk).update(note=note):
        bookmark.log(user, "changed", note=[bookmark.note, note])
        bookmark.note = note


@using_reserve
@transaction.atomic
def delete_bookmark(user: User, bookmark: Bookmark) -> None:
    require_no_hold([bookmark.video.case_id])
    if Bookmark.objects.filter(pk=bookmark.pk).delete()[0]:
        bookmark.log(user, "deleted", author=bookmark.author_name, note=bookmark.note)


def mentioning(bookmarks: QuerySet[Bookmark], text: str) -> QuerySet[Bookmark]:
    """Those that have every word in their note, author, camera or source."""
    for word in text.split()[:MOST_WORDS]:
        said = Q(note__mentions=word) | Q(author_name__mentions=word)
        where = Q(video__camera__mentions=word) | Q(video__name__mentions=word)
        bookmarks = bookmarks.filter(said | where)
    return bookmarks


def by_time(bookmarks: Iterable[Bookmark]) -> list[Bookmark]:
    """In order of corrected time, with those that have none last."""

    def order(bookmark: Bookmark) -> tuple[float, int, int]:
        moment = bookmark.recorded
        return moment.timestamp() if moment else math.inf, bookmark.video_id, bookmark.frame

    return sorted(bookmarks, key=order)
