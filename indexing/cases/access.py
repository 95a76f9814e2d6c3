"""Who may see what. `cases_of` decides, and every page, API call and admin view filters by it."""

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet

from indexing.models import Case, Video, VideoQuerySet, Visit, VisitQuerySet


def memberships_of(user: User | AnonymousUser) -> QuerySet[Case]:
    """The cases that a user is a member of, closed ones too. No rank or permission adds to them."""
    return Case.objects.filter(members=user.pk) if user.is_active else Case.objects.none()


def cases_of(user: User | AnonymousUser) -> QuerySet[Case]:
    return memberships_of(user).filter(closed=None)


def videos_of(user: User | AnonymousUser) -> VideoQuerySet:
    return Video.objects.filter(case__in=cases_of(user))


def visits_of(user: User | AnonymousUser) -> VisitQuerySet:
    return Visit.objects.ready().filter(video__case__in=cases_of(user))


def may_delete(user: User | AnonymousUser, video: Video) -> bool:
    """Of the members, who can all edit it: whoever added it, or has Django's permission."""
    return video.added_by_id == user.pk or user.has_perm("indexing.delete_video")


def may_hold(user: User | AnonymousUser) -> bool:
    """Like the next, only for cases that they are a member of."""
    return user.has_perm("indexing.change_case")


def may_close(user: User | AnonymousUser) -> bool:
    return user.has_perm("indexing.delete_case")
