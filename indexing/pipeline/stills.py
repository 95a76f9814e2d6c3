"""Reads a folder's pictures so that none can take its neighbours with it."""

import math
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from django.conf import settings

from indexing.engine.samples import Sample
from indexing.jobs.leases import Lease
from indexing.media.crash_check import pictures_that_crash
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import read_picture
from indexing.models import Still

STILLS_NAMED = 10  # in warnings of one kind


def still_slices(total: int, most: int) -> list[range]:
    """Runs of frames of nearly one length."""
    count = math.ceil(total / most)
    edges = [total * number // count for number in range(count + 1)]
    return [range(*pair) for pair in pairwise(edges)]


def summarise_warnings(warnings: Iterator[str], summary: str) -> list[str]:
    """All of a few warnings or, of many, their number and the first three."""
    first = list(islice(warnings, STILLS_NAMED))
    more = sum(1 for _ in warnings)
    return [summary.format(len(first) + more), *first[:3]] if more else first


def crashing_originals(lease: Lease[Any], stills: list[Still]) -> set[Path]:
    """After a failed attempt, the originals that must be left out so that the rest are indexed."""
    if lease.job.attempts == 1:
        return set()
    originals = dict.fromkeys(still.original for still in stills)
    return pictures_that_crash(originals, settings.STALL_SECONDS / 2, lambda: lease.report(0))


def read_stills(stills: list[Still], crashing: set[Path]) -> Iterator[Sample]:
    """Decode each still, noting on it its size or why it cannot be read."""
    for still in stills:
        if still.original in crashing:
            still.error = "The picture crashes or hangs the decoder."
            continue
        try:
            pixels = read_picture(still.original)
        except UnreadableMedia as error:
            still.error = str(error)
            continue
        still.error = ""
        still.height, still.width = pixels.shape[:2]
        yield Sample(still.frame, 0.0, pixels)
