"""Gives a search the name that its members know it by."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from indexing.cases import audit
from search.models import SearchJob


@transaction.atomic
def rename_search(user: User | AnonymousUser, search: SearchJob, name: str) -> None:
    if changes := audit.changes_to(search, {"name": name}):
        search.name = name
        search.save(update_fields=["name"])
        # Each case's log is read by people who may belong to none of the others.
        search.log(user, "renamed", **(changes if search.cases.count() == 1 else {}))
