"""A hold keeps everything in a case. Whatever deletes asks here first, in its transaction."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from indexing.cases import audit
from indexing.jobs.reserve import using_reserve
from indexing.models import Case


class DeletionRefused(Exception):
    """The message is for the user."""


def require_no_hold(cases: Iterable[Case | int]) -> None:
    ids = [case.pk if isinstance(case, Case) else case for case in cases]
    if held := Case.objects.filter(pk__in=ids, on_hold=True).first():
        raise DeletionRefused(
            f"The case “{held}” is on hold, so nothing in it can be deleted. "
            "An administrator can lift the hold."
        )


@using_reserve
@transaction.atomic
def set_hold(user: User | None, case: Case, on_hold: bool) -> None:
    if Case.objects.filter(pk=case.pk, closed=None, on_hold=not on_hold).update(on_hold=on_hold):
        audit.record(user, "held" if on_hold else "released", case, case.name)
    case.refresh_from_db()
