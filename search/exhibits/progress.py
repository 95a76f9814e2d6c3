"""How far an export has got, and whether it may go on."""

import time

from django.contrib.auth.models import User

from indexing.jobs.leases import JobFailed, Lease
from search.access import exports_of
from search.models import Export

ACCESS_SECONDS = 1  # between two looks at whether its maker still has access


class ExportProgress:
    """Work is counted in frames, or in what takes about as long as one."""

    def __init__(self, lease: Lease[Export]) -> None:
        self._lease = lease
        self._look_due = 0.0
        self._done = 0.0
        self.total = 1.0

    def advance(self, work: float = 1) -> None:
        self.reach(self._done + work)

    def reach(self, done: float) -> None:
        """Raises LeaseLost if it was cancelled, and JobFailed if its maker has lost access."""
        self._done = done
        self._lease.report(min(done / self.total, 1))
        if time.monotonic() > self._look_due:
            self._look_due = time.monotonic() + ACCESS_SECONDS
            self.maker()

    def maker(self) -> User:
        export = self._lease.job
        user = User.objects.filter(pk=export.created_by_id or 0).first()
        if not user or not exports_of(user).filter(pk=export.pk).exists():
            raise JobFailed("Whoever started it no longer has access to the case.")
        return user
