"""The audit log in Django's admin, to read."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from indexing.admin.mixins import OWN_CASES, ReadOnly, case_time
from indexing.cases.access import cases_of
from indexing.models import AuditEntry


@admin.register(AuditEntry)
class AuditAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ("when", "who", "action", "subject", "case", "summary")
    fields = (*list_display[:-1], "details")
    list_filter = (OWN_CASES, "action", "username", "time")
    list_select_related = ("case",)
    search_fields = ("subject", "username", "details")

    class Media:
        css = {"all": ["css/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        return AuditEntry.objects.filter(case__in=cases_of(request.user))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The columns need the room that the list of models would take."""
        return super().changelist_view(request, {"is_nav_sidebar_enabled": False})

    @admin.display(ordering="time")
    def when(self, entry: AuditEntry) -> str:
        return case_time(entry.time, entry.case)

    @admin.display(ordering="username")
    def who(self, entry: AuditEntry) -> str:
        return entry.username or "(no account)"

    @admin.display(description="details")
    def summary(self, entry: AuditEntry) -> str:
        """Hashes and ids are left to the entry's own page."""
        shown = {k: v for k, v in entry.details.items() if k not in ("sha256", "video", "search")}
        between = " → " if entry.action in ("changed", "corrected") else ", "  # old and new
        phrases = (_phrase(name, value, between) for name, value in shown.items())
        return Truncator("; ".join(phrases)).chars(120)


def _phrase(name: str, value: Any, between: str) -> str:
    values = value if isinstance(value, list) else [value]
    words = ("none" if each in (None, "") else str(each) for each in values)
    return f"{name.replace('_', ' ')}: {between.join(words)}"
