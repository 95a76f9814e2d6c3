"""The queues. Each has a django-q2 cluster of its own, so long work does not hold up short work."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Queue:
    workers: int  # unless HOUGHSITE_<NAME>_WORKERS says otherwise
    niceness: int
    poll_seconds: float
    warm_up: str = ""  # the dotted name of a function that each worker calls before its first job


# The first is django-q2's default. Searches come first, and then whoever is waiting to watch.
QUEUES = {
    "indexing": Queue(workers=min(os.cpu_count() or 1, 4), niceness=10, poll_seconds=0.2),
    "search": Queue(
        workers=2, niceness=0, poll_seconds=0.04, warm_up="search.searches.tasks.warm_up"
    ),
    "tracking": Queue(workers=2, niceness=5, poll_seconds=0.1),
}
