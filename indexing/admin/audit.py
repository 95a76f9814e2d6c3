"""The audit log in Django's admin, to read."""

import json
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from indexing.admin.mixins import OWN_CASES, ReadOnly
from indexing.cases.access import memberships_of
from indexing.cases.log_wording import summarise
from indexing.models import AuditEntry


@admin.register(AuditEntry)
class AuditAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ("when", "who", "action", "subject", "case", "summary")
    fields = (*list_display[:-1], "all_details")
    list_filter = (OWN_CASES, "action", "username", "time")
    list_select_related = ("case",)
    search_fields = ("subject", "username", "details")

    class Media:
        css = {"all": ["css/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        wanted = Q(case__in=memberships_of(request.user))
        if request.user.has_perm("auth.view_user") or request.user.has_perm("auth.change_user"):
            wanted |= Q(case=None)
        return AuditEntry.objects.filter(wanted)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The columns need the room that the list of models would take."""
        return super().changelist_view(request, {"is_nav_sidebar_enabled": False})

    @admin.display(ordering="time")
    def when(self, entry: AuditEntry) -> str:
        return entry.time.astimezone(entry.zone).isoformat(" ", "seconds")

    @admin.display(ordering="username")
    def who(self, entry: AuditEntry) -> str:
        return entry.username or "(no account)"

    @admin.display(description="details")
    def summary(self, entry: AuditEntry) -> str:
        return Truncator(summarise(entry.action, entry.local_details)).chars(120)

    @admin.display(description="details")
    def all_details(self, entry: AuditEntry) -> str:
        return json.dumps(entry.local_details, ensure_ascii=False)
