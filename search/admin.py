"""Searches and tracks in Django's admin, to look at, cancel and retry."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from indexing.admin.mixins import ReadOnly, WorkAdmin
from search.access import searches_of, tracks_of
from search.models import Addition, SearchJob, Track


@admin.register(SearchJob)
class SearchAdmin(ReadOnly, WorkAdmin):
    queue = SearchJob.queue
    list_display = ("created", "name", "created_by", "status", "elapsed", "error")
    fields = (
        *(*list_display, "cases", "video", "frame", "box", "profile", "cameras", "in_videos"),
        *("from_time", "to_time", "excluded", "day_from", "day_to"),
    )
    list_filter = ("status", "created")
    list_select_related = ("created_by",)
    search_fields = ("name", "created_by__username")

    def get_queryset(self, request: HttpRequest) -> QuerySet[SearchJob]:
        return searches_of(request.user)

    def view_on_site(self, obj: SearchJob) -> str:
        return reverse("frontend:search", args=[obj.pk])


class AdditionInline(ReadOnly, admin.TabularInline):
    model = Addition
    fields = readonly_fields = ("kind", "author_name", "created")


@admin.register(Track)
class TrackAdmin(ReadOnly, WorkAdmin):
    queue = Track.queue
    list_display = (
        *("created", "created_by", "video", "status"),
        *("start", "end", "confidence", "error"),
    )
    fields = (
        *(*list_display, "frame", "box", "before", "after", "first_frame", "last_frame"),
        *("detections_name", "detections_sha256", "kind", "is_from_visit"),
    )
    inlines = (AdditionInline,)
    list_filter = ("status", "created", ("video__case", admin.RelatedOnlyFieldListFilter))
    search_fields = ("created_by__username", "video__name")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Track]:
        return tracks_of(request.user).defer("steps")

    def view_on_site(self, obj: Track) -> str:
        return reverse("frontend:track", args=[obj.pk])
