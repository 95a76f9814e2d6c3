"""Users and their lock-outs in Django's admin."""

from collections.abc import Iterable
from typing import Any

from axes.admin import AccessAttemptAdmin
from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from indexing.admin.mixins import MakingRoom
from indexing.cases import audit
from indexing.cases.holds import DeletionRefused
from indexing.cases.services import LastMember
from indexing.jobs.reserve import using_reserve

admin.site.unregister([User, AccessAttempt, AccessLog, AccessFailureLog])  # the logs are not kept


@admin.register(User)
class UserAdmin(MakingRoom, auth_admin.UserAdmin):
    def get_deleted_objects(
        self, objs: Iterable[User], request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        # Django would list each membership and past action, and so betray their cases.
        outcome = "whose links end, and whose footage, searches and audit entries stay"
        names = [f"{user}, {outcome}" for user in objs]
        return names, {"users": len(names)}, set(), []

    def change_view(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        """On a full disk too, as this is where someone's access is taken away."""
        return using_reserve(super().change_view)(request, *arguments, **options)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        try:
            obj.delete()
        except LastMember as error:
            raise DeletionRefused(
                f"Nobody was deleted, as {obj} is the only active member of a case. Clear “Active” "
                "instead, or first give that case another member with the “cases” command."
            ) from error

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            self.delete_model(request, user)


@admin.register(AccessAttempt)
class LockoutAdmin(AccessAttemptAdmin):
    """Deleting someone's failed attempts lets them in again."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def log_deletions(self, request: HttpRequest, queryset: QuerySet[AccessAttempt]) -> Any:
        for attempt in queryset:
            audit.record(request.user, "account unlocked", None, f"user {attempt.username}")
        return super().log_deletions(request, queryset)
