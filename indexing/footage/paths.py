"""Where very many visits walked, and which of them were ever in a box."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from indexing.boxes import Box
from indexing.models import Visit, footprints
from indexing.outlines import Paths, box_outline, paths_inside
from indexing.tracking.packing import split_blocks, unpack_blocks

_BYTES_AT_ONCE = 50_000  # packed. Unpacked, they then stay in the processor's cache.


class VisitSteps(NamedTuple):
    """The steps of one visit after another."""

    ids: list[int]
    visits: np.ndarray  # the id of each step's
    steps: np.ndarray  # of STEP

    @property
    def paths(self) -> Paths:
        return Paths(self.visits, footprints(self.steps), self.steps["box"][:, 3])


def read_steps(visits: QuerySet[Visit]) -> Iterator[VisitSteps]:
    """A few whole visits at a time, in no order."""
    owners: list[int] = []
    blocks: list[bytes | memoryview] = []
    size = 0

    def unpacked() -> VisitSteps:
        steps, counts = unpack_blocks(blocks)
        return VisitSteps(owners, np.repeat(owners, counts), steps)

    for pk, packed in visits.order_by().values_list("pk", "packed_steps").iterator():
        own = split_blocks(packed)
        owners += [pk] * len(own)
        blocks += own
        if (size := size + len(packed)) > _BYTES_AT_ONCE:
            yield unpacked()
            owners, blocks, size = [], [], 0
    if blocks:
        yield unpacked()


def coming_near(visits: QuerySet[Visit], outline: np.ndarray) -> QuerySet[Visit]:
    """Those whose bounds meet its bounds. No others can touch it."""
    (left, top), (right, bottom) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    return visits.filter(right__gte=left, bottom__gte=top, left__lte=right, top__lte=bottom)


def in_zone(visits: QuerySet[Visit], zone: Box) -> list[int]:
    """The ids of those that ever stand in it. Steps are read only where bounds cannot tell."""
    area = box_outline(zone)
    (left, top), _, (right, bottom), _ = area.tolist()
    near = coming_near(visits, area)
    # A path has no breaks, so one that keeps within it one way has met it the other way.
    within = Q(left__gte=left, right__lte=right) | Q(top__gte=top, bottom__lte=bottom)
    outside: set[int] = set()
    for batch in read_steps(near.exclude(within)):
        outside |= {*batch.ids} - {*paths_inside(area, batch.paths).tolist()}
    return [pk for pk in near.values_list("pk", flat=True) if pk not in outside]
