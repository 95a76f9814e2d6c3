"""Indexes of visits, and the visits in them, in Django's admin."""

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from indexing.admin.forests import ShownIndex
from indexing.admin.mixins import ReadOnly, WorkAdmin
from indexing.cases.access import videos_of, visits_of
from indexing.footage import cancellation
from indexing.models import Visit, VisitIndex, VisitJob

OWN_CASES = ("video__case", admin.RelatedOnlyFieldListFilter)


class VisitIndexInline(ShownIndex, admin.TabularInline):
    model = VisitIndex
    fields = readonly_fields = ("status", "visit_count", "size_on_disk", "finished", "error")
    show_change_link = True


@admin.register(VisitIndex)
class VisitIndexAdmin(ShownIndex, WorkAdmin):
    queue = VisitJob.queue
    list_display = ("video", "done", *VisitIndexInline.fields)
    fields = (
        *(*list_display, "its_visits", "warnings", "lost", "unread_frames", "is_backlog"),
        *("tracker_version", "appearance_version", "sha256", "created"),
    )
    list_filter = ("status", OWN_CASES)
    list_select_related = ("video",)
    search_fields = ("video__name__mentions", "video__camera__mentions")

    def get_queryset(self, request: HttpRequest) -> QuerySet[VisitIndex]:
        return VisitIndex.objects.filter(video__in=videos_of(request.user)).with_progress()

    def cancel_work(self, user: User, index: VisitIndex) -> bool:
        return cancellation.cancel_visits(user, index.video)

    def retry_work(self, user: User, index: VisitIndex) -> bool:
        return cancellation.retry_visits(user, index.video)

    def done(self, index: VisitIndex) -> str:
        return f"{index.progress:.0%}"

    def its_visits(self, index: VisitIndex) -> str:
        address = reverse("admin:indexing_visit_changelist", query={"index": index.pk})
        return format_html('<a href="{}">List them</a>', address)


@admin.register(Visit)
class VisitAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ("id", "video", "kind", "first_frame", "start", "end", "confidence")
    fields = (*list_display, "last_frame", "before", "after", "frame", "box", "pictures")
    list_filter = ("kind",)
    list_select_related = ("video",)
    search_fields = ("video__name__mentions", "video__camera__mentions")
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Visit]:
        return visits_of(request.user).defer("packed_steps")

    def pictures(self, visit: Visit) -> str:
        views = range(len(visit.views))
        addresses = ([reverse("api:visit-view", args=[visit.pk, number])] for number in views)
        return format_html_join(" ", '<img src="{}" alt="" height="160">', addresses)
