"""A web process's few database connections, which its many threads take turns to use.

Having one is also the right to run, so a crowd of requests queues here, and whatever waits for
long (for a sender, a reader or a decoder) does so without one.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import LifoQueue

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper

CONNECTIONS = 8

# Last in, first out, so that a quiet site opens only one. None stands for one not yet made.
_idle: LifoQueue[BaseDatabaseWrapper | None] = LifoQueue()
for _ in range(CONNECTIONS):
    _idle.put(None)
_thread = threading.local()


@contextmanager
def borrowed_connection() -> Iterator[None]:
    """Wait for a connection, and make it this thread's."""
    _borrow()
    try:
        yield
    finally:
        _give_back()


@contextmanager
def without_connection() -> Iterator[None]:
    """Let others use this thread's connection. Hold no lock here that they might wait for."""
    if not getattr(_thread, "has_borrowed", False) or connection.in_atomic_block:
        yield
        return
    _give_back()
    try:
        yield
    finally:
        _borrow()


def _borrow() -> None:
    if (borrowed := _idle.get()) is None:
        borrowed = connections.create_connection(DEFAULT_DB_ALIAS)
        borrowed.inc_thread_sharing()
    connections[DEFAULT_DB_ALIAS], _thread.has_borrowed = borrowed, True


def _give_back() -> None:
    _idle.put(connections[DEFAULT_DB_ALIAS])
    del connections[DEFAULT_DB_ALIAS]
    _thread.has_borrowed = False
