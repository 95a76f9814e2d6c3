"""Searches in Django's admin, to look at."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from indexing.admin_parts import ReadOnly
from search.access import searches_of
from search.models import SearchJob


@admin.register(SearchJob)
class SearchAdmin(ReadOnly, admin.ModelAdmin):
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

    def view_on_site(self, obj: SearchJob) -> str:
        return reverse("frontend:search", args=[obj.pk])
