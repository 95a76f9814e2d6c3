"""The work of a subject's jobs, which runs on the indexing queue."""

from typing import Any

from indexing.jobs import leases
from search.models import InboxNotice, Watch
from search.subjects.notices import send_notice


def run_watch(pk: object) -> None:
    from search.searches.tasks import do_search  # the engine, which a notice does not need

    lease: Any = leases.claim(Watch, pk)
    if lease:
        leases.attempt(lease, do_search)


def run_notice(pk: int) -> None:
    if lease := leases.claim(InboxNotice, pk):
        leases.attempt(lease, send_notice)
