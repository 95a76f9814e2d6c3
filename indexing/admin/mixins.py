"""What several pages of the admin have in common."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from indexing.cases.holds import DeletionRefused
from indexing.jobs import heartbeat
from indexing.jobs.cancellation import cancel_job, retry_job
from indexing.jobs.reserve import using_reserve
from indexing.models import Case

# Django's usual filter would list every case, not only those of the rows that the user can see.
OWN_CASES = ("case", admin.RelatedOnlyFieldListFilter)


class ReadOnly:
    """For rows that only houghsite itself writes."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class MakingRoom(admin.ModelAdmin):
    """Deletes on a full disk too, and explains a refusal. Actions are whole or not at all."""

    def delete_view(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        return self._answer(super().delete_view, request, *arguments, **options)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        view = super().changelist_view
        if request.POST.get("action") == "delete_selected":
            view = transaction.atomic(view)
        return self._answer(view, request, extra_context)

    def _answer(
        self, view: Callable[..., HttpResponse], request: HttpRequest, *rest: Any, **options: Any
    ) -> HttpResponse:
        try:
            return using_reserve(view)(request, *rest, **options)
        except DeletionRefused as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")


class WorkAdmin(admin.ModelAdmin):
    """For lists of work that waits on a queue: jobs, or whatever else has these two services."""

    queue: str
    cancel_work: Callable[..., bool] = staticmethod(cancel_job)
    retry_work: Callable[..., bool] = staticmethod(retry_job)
    actions: Any = ("cancel", "retry")

    def has_stop_permission(self, request: HttpRequest) -> bool:
        return True  # any member may do it in the pages

    @admin.action(description="Cancel the work", permissions=["stop"])
    def cancel(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        count = sum(self.cancel_work(request.user, row) for row in queryset)
        self.message_user(request, f"Cancelled {count}.")

    @admin.action(description="Retry work that failed or was cancelled", permissions=["stop"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        count = sum(self.retry_work(request.user, row) for row in queryset)
        self.message_user(request, f"Queued {count} again.")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.method == "GET" and not heartbeat.is_alive(self.queue):
            message = f"No {self.queue} worker is running. Work waits until “serve” is restarted."
            self.message_user(request, message, messages.WARNING)
        return super().changelist_view(request, extra_context)


def case_time(moment: datetime | None, case: Case) -> str:
    """The admin would otherwise show it in the site's zone."""
    return moment.astimezone(case.zone).isoformat(" ", "seconds") if moment else ""
