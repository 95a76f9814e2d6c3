"""The threads that a search's kernels run on."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8  # in one process, however many cores there are


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    cores = numba.config.NUMBA_DEFAULT_NUM_THREADS  # type: ignore[attr-defined]  # by affinity
    return ThreadPoolExecutor(min(cores, _MAX_THREADS), "search")


def as_they_come(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in the order of `items`."""
    return _pool(os.getpid()).map(work, items)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(as_they_come(work, items))
