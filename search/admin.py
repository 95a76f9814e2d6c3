"""Searches and tracks in Django's admin, to look at, cancel and retry."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from indexing.admin.mixins import ReadOnly, WarnsOfNoWorker
from search.access import searches_of, tracks_of
from search.models import SearchJob, Track
from search.searches.cancellation import cancel_search, retry_search
from search.tracks.services import cancel_track, retry_track


@admin.register(SearchJob)
class SearchAdmin(ReadOnly, WarnsOfNoWorker):
    queue = SearchJob.queue
    actions = ("cancel", "retry")
    list_display = ("created", "created_by", "status", "elapsed", "error")
    fields = (
        *(*list_display, "cases", "video", "frame", "box", "profile", "cameras", "in_videos"),
        *("from_time", "to_time", "excluded", "day_from", "day_to"),
    )
    list_filter = ("status", "created")
    list_select_related = ("created_by",)
    search_fields = ("created_by__username",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[SearchJob]:
        return searches_of(request.user)

    # Any member may do these in the pages, so they need no permission here.
    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, queryset: QuerySet[SearchJob]) -> None:
        count = sum(cancel_search(request.user, search) for search in queryset)
        self.message_user(request, f"Cancelled {count}.")

    @admin.action(description="Retry those that failed or were cancelled")
    def retry(self, request: HttpRequest, queryset: QuerySet[SearchJob]) -> None:
        count = sum(retry_search(request.user, search) for search in queryset)
        self.message_user(request, f"Queued {count} again.")

    def view_on_site(self, obj: SearchJob) -> str:
        return reverse("frontend:search", args=[obj.pk])


@admin.register(Track)
class TrackAdmin(ReadOnly, WarnsOfNoWorker):
    queue = Track.queue
    actions = ("cancel", "retry")
    list_display = (
        *("created", "created_by", "video", "status"),
        *("start", "end", "confidence", "error"),
    )
    fields = (
        *(*list_display, "frame", "box", "before", "after", "first_frame", "last_frame"),
        *("detections_name", "detections_sha256"),
    )
    list_filter = ("status", "created", ("video__case", admin.RelatedOnlyFieldListFilter))
    search_fields = ("created_by__username", "video__name")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Track]:
        return tracks_of(request.user).defer("steps")

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Track]) -> None:
        count = sum(cancel_track(request.user, track) for track in queryset)
        self.message_user(request, f"Cancelled {count}.")

    @admin.action(description="Retry those that failed or were cancelled")
    def retry(self, request: HttpRequest, queryset: QuerySet[Track]) -> None:
        count = sum(retry_track(request.user, track) for track in queryset)
        self.message_user(request, f"Queued {count} again.")

    def view_on_site(self, obj: Track) -> str:
        return reverse("frontend:track", args=[obj.pk])
