"""Cancelling a search, and trying one again that failed or was cancelled."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from indexing.jobs.cancellation import retry_jobs
from search.access import record_search
from search.models import SearchJob


@transaction.atomic
def cancel_search(user: User | AnonymousUser, search: SearchJob) -> bool:
    """Says whether it was still to finish. Hits found so far stay, but nothing is vouched for."""
    if cancelled := SearchJob.objects.filter(pk=search.pk).cancel("The search was cancelled."):
        search.parts.all().delete()
        record_search(user, "cancelled", search)
    return bool(cancelled)


@transaction.atomic
def retry_search(user: User | AnonymousUser, search: SearchJob) -> bool:
    """Says whether it had stopped. It starts over, on the footage as it is now."""
    if retried := retry_jobs(SearchJob.objects.filter(pk=search.pk)):
        search.sightings.all().delete()
        record_search(user, "retried", search)
    return bool(retried)
