"""Going through very many things while holding only a few."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

ROWS_AT_ONCE = 500  # within the variables that SQLite allows a statement


def batches(items: Iterable[Item], size: int = ROWS_AT_ONCE) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def on_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """The results in order. Unlike `Executor.map`, it takes only a few items ahead."""
    remaining = iter(items)
    with ThreadPoolExecutor(threads) as pool:
        ahead = deque(pool.submit(work, item) for item in islice(remaining, 8 * threads))
        try:
            while ahead:
                ahead.extend(pool.submit(work, item) for item in islice(remaining, 1))
                yield ahead.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
