"""Stretches of seconds or frames, as the lists that JSON columns hold."""

from collections.abc import Iterable, Sequence
from typing import Any


def joined_spans(spans: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """In order, with those that touch or overlap made one."""
    joined: list[list[Any]] = []
    for start, end in sorted(map(tuple, spans)):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined
