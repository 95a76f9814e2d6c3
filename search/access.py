"""Who may see a search, a track, a subject, a zone or an export."""

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Exists, OuterRef, Q, QuerySet

from indexing.cases.access import cases_of, memberships_of
from search.models import Bookmark, Export, SearchJob, Sighting, Subject, Track, Zone


def searches_of(user: User | AnonymousUser) -> QuerySet[SearchJob]:
    """For a member of every case that it covers, and of the one whose frame is its query."""
    if not user.is_active:
        return SearchJob.objects.none()
    own = memberships_of(user)  # closing one of its cases must neither hide it nor open it up
    covered = SearchJob.cases.through.objects.filter(searchjob=OuterRef("pk"))
    return SearchJob.objects.filter(
        ~Exists(covered.exclude(case__in=own)),
        Q(query_case=None) | Q(query_case__in=own),
        Exists(covered) | Q(created_by=user.pk),  # one that covers no case is its maker's alone
    )


def exports_of(user: User | AnonymousUser) -> QuerySet[Export]:
    """For a member of all its cases. One that holds a note of other cases is its maker's alone."""
    covered = Export.cases.through.objects.filter(export=OuterRef("pk"))
    return Export.objects.filter(
        Exists(covered.filter(case__in=cases_of(user))),
        ~Exists(covered.exclude(case__in=memberships_of(user))),
        Q(is_private=False) | Q(created_by=user.pk),
    )


def hits_of(user: User | AnonymousUser) -> QuerySet[Sighting]:
    return Sighting.objects.filter(search__in=searches_of(user))


def subjects_of(user: User | AnonymousUser) -> QuerySet[Subject]:
    return Subject.objects.filter(case__in=cases_of(user)).select_related("case")


def tracks_of(user: User | AnonymousUser) -> QuerySet[Track]:
    tracks = Track.objects.filter(video__case__in=cases_of(user))
    return tracks.select_related("video__case", "created_by")


def zones_of(user: User | AnonymousUser) -> QuerySet[Zone]:
    zones = Zone.objects.filter(video__case__in=cases_of(user))
    return zones.select_related("video__case", "created_by")


def bookmarks_of(user: User | AnonymousUser) -> QuerySet[Bookmark]:
    bookmarks = Bookmark.objects.filter(video__case__in=cases_of(user))
    return bookmarks.prefetch_related("video__case", "still")
