"""The queues. Each has a django-q2 cluster of its own, so long work does not hold up short work."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Queue:
    workers: int  # unless HOUGHSITE_<NAME>_WORKERS says otherwise
    niceness: int
    poll_seconds: float
    warm_up: str = ""  # the dotted name of a function that each worker calls before its first job
    recycle: int = 500  # messages after which a worker is replaced. An idle one gets probes.
    is_essential: bool = True  # the site is not healthy without it


def _cores_with_memory(gigabytes: int, most: int) -> int:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(min(os.cpu_count() or 1, round(memory / (gigabytes << 30)), most), 1)


# The first is django-q2's default. Searches come first, and then whoever is waiting to watch.
QUEUES = {
    "indexing": Queue(workers=min(os.cpu_count() or 1, 4), niceness=10, poll_seconds=0.2),
    "search": Queue(
        workers=2,
        niceness=0,
        poll_seconds=0.04,
        warm_up="search.searches.tasks.warm_up",
        recycle=1_000_000,  # a new worker would have to warm up again
    ),
    "tracking": Queue(workers=2, niceness=5, poll_seconds=0.1),
    "exports": Queue(workers=2, niceness=10, poll_seconds=0.1, recycle=100, is_essential=False),
    "visits": Queue(
        workers=_cores_with_memory(gigabytes=2, most=8),
        niceness=19,
        poll_seconds=0.2,
        recycle=20,  # so that an idle worker soon gives back the memory of its networks
        is_essential=False,
    ),
}
