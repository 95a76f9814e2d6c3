"""The audit log in Django's admin, to read."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from indexing.access import cases_of
from indexing.admin_parts import OWN_CASES, ReadOnly, case_time
from indexing.models import AuditEntry


@admin.register(AuditEntry)
class AuditAdmin(ReadOnly, admin.ModelAdmin):
    list_display = fields = ("when", "who", "action", "subject", "case", "details")
    list_filter = (OWN_CASES, "action", "username", "time")
    list_select_related = ("case",)
    search_fields = ("subject", "username", "details")

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        return AuditEntry.objects.filter(case__in=cases_of(request.user))

    @admin.display(ordering="time")
    def when(self, entry: AuditEntry) -> str:
        return case_time(entry.time, entry.case)

    @admin.display(ordering="username")
    def who(self, entry: AuditEntry) -> str:
        return entry.username or "(no account)"
