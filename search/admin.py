"""Searches in Django's admin, to look at."""

from django.contrib import admin
from django.urls import reverse

from indexing.forest_admin import ReadOnly
from search.models import SearchJob


@admin.register(SearchJob)
class SearchAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ("created", "created_by", "status", "elapsed", "error")
    fields = (*list_display, "video", "frame", "box", "from_time", "to_time", "excluded", "profile")
    list_filter = ("status", "created")
    list_select_related = ("created_by",)
    search_fields = ("created_by__username",)

    def view_on_site(self, obj: SearchJob) -> str:
        return reverse("frontend:search", args=[obj.pk])
