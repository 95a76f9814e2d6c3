"""Searches in Django's admin, to look at, cancel and retry."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from indexing.admin_parts import ReadOnly, WarnsOfNoWorker
from search.access import searches_of
from search.models import SearchJob
from search.stopping import cancel_search, retry_search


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
