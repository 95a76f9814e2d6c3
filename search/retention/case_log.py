"""A case's audit log, as one of its members may read it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from indexing.batches import ROWS_AT_ONCE, batches
from indexing.cases.log_wording import summarise
from indexing.models import AuditEntry, Case
from search.access import searches_of, subjects_of

COLUMNS = ("id", "time", "username", "action", "subject", "name", "summary", "details")
_BY_ID = re.compile(r"(?:search|subject) ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
WITHHELD = "(withheld)"


def entries_of(case: Case, search: str = "", action: str = "") -> QuerySet[AuditEntry]:
    """Newest first."""
    entries = case.log.filter(action=action) if action else case.log.all()
    for word in search.split():
        entries = entries.filter(Q(subject__icontains=word) | Q(username__mentions=word))
    return entries


def describe(user: User | AnonymousUser, entries: Iterable[AuditEntry]) -> Iterator[dict[str, Any]]:
    """A note is given only to its author, and to those who can open the search that it is in."""
    for batch in batches(entries):
        named = {each.details.get("search") for each in batch if each.details.get("note")}
        readable = searches_of(user).filter(pk__in=named - {None}).values_list("pk", flat=True)
        allowed = {None, *map(str, readable)}
        names = _names(user, {each.subject for each in batch})
        for entry in batch:
            details, is_own = entry.local_details, entry.username == user.get_username()
            if details.get("note") and not is_own and details.get("search") not in allowed:
                details["note"] = WITHHELD
            yield {
                "id": entry.pk,
                "time": entry.time.astimezone(entry.zone),
                "username": entry.username,
                "action": entry.action,
                "subject": entry.subject,
                "name": names.get(entry.subject, ""),
                "summary": summarise(entry.action, details),
                "details": details,
            }


def _names(user: User | AnonymousUser, subjects: set[str]) -> dict[str, str]:
    """Entries give searches and subjects by id. These are what the user now knows them as."""
    ids = [found[1] for each in subjects if (found := _BY_ID.fullmatch(each))]
    rows: list[Any] = [*searches_of(user).filter(pk__in=ids), *subjects_of(user).filter(pk__in=ids)]
    return {str(row): row.name for row in rows}


def table_rows(
    user: User | AnonymousUser, entries: QuerySet[AuditEntry]
) -> Iterator[dict[str, Any]]:
    """By COLUMNS. Oldest first, and a few at a time, as a log only grows."""
    last = 0
    while batch := list(entries.filter(pk__gt=last).order_by("pk")[:ROWS_AT_ONCE]):
        for row in describe(user, batch):
            yield row | {"details": json.dumps(row["details"], ensure_ascii=False)}
        last = batch[-1].pk
