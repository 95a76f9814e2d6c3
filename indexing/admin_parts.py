"""What several pages of the admin have in common."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.http import HttpRequest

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


def case_time(moment: datetime | None, case: Case) -> str:
    """The admin would otherwise show it in the site's zone."""
    return moment.astimezone(case.zone).isoformat(" ", "seconds") if moment else ""
