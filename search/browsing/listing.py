"""A case's visits, narrowed by what is sure and ranked by what is not.

A filter never hides a visit of which the thing is not known. The list names such footage.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from indexing.attributes.matching import CLEAR_BAG, colour_fit, is_clearly, unpack_colours
from indexing.models import Video, Visit, VisitQuerySet
from indexing.networks.kinds import Kind
from search.browsing.sources import BrowsedSources, Caveat
from search.filters.ranges import DAY, DateFilter, meets, union

_UNSEEN_BAG = 0.1  # the fit of someone on whom none was seen: many bags are missed
_OTHER_KIND = 1e-6  # the fit of a vehicle to a description of clothes


@dataclass(frozen=True)
class VisitDescription:
    dates: DateFilter = field(default_factory=DateFilter)
    kind: str = ""  # a Kind, or a group of them
    direction: str = ""
    shortest: float = 0  # seconds in view
    longest: float = math.inf
    # These two only rank.
    colours: Mapping[str, str] = field(default_factory=dict)  # by part
    bag: bool = False

    @property
    def ranks(self) -> bool:
        return bool(self.colours or self.bag)


class VisitListing(NamedTuple):
    ids: np.ndarray  # the clear matches by time, and then the rest, the nearest first
    clear: int | None  # None if nothing ranks them, when all are by time
    caveats: dict[Caveat, list[int]]  # the ids of the sources


def list_visits(videos: QuerySet[Video], zone: tzinfo, wanted: VisitDescription) -> VisitListing:
    sources = BrowsedSources(videos)
    rows = _rows(Visit.objects.filter(index__in=sources.indexes), wanted)
    owners = sources.videos_of(rows["index"])
    lengths, in_stills = rows["end"] - rows["start"], np.isin(owners, sources.stills)
    kept = (owners > 0) & (in_stills | (wanted.shortest <= lengths) & (lengths <= wanted.longest))
    rows, owners = rows[kept], owners[kept]
    times = sources.on_clock(rows["pk"], owners, np.c_[rows["start"], rows["end"]])
    kept = _within(wanted.dates, times, zone)
    rows, owners, arrivals = rows[kept], owners[kept], times[kept, 0]

    caveats = sources.caveats()
    caveats[Caveat.UNDATED] = np.r_[caveats[Caveat.UNDATED], owners[np.isnan(arrivals)]]
    if wanted.direction or (wanted.shortest, wanted.longest) != (0, math.inf):
        caveats[Caveat.STILLS] = owners[np.isin(owners, sources.stills)]
    order, clear = np.argsort(arrivals, kind="stable"), None  # NaN is last
    if wanted.ranks:
        fits, are_clear, are_coloured = _fit(rows, wanted)
        order = order[np.argsort(np.where(are_clear, -np.inf, -fits)[order], kind="stable")]
        clear = int(are_clear.sum())
        older = caveats[Caveat.NO_ATTRIBUTES]
        caveats[Caveat.NO_COLOUR] = np.setdiff1d(owners[~are_coloured], older)
    elif not wanted.direction:
        del caveats[Caveat.NO_ATTRIBUTES]
    named = {why: np.unique(caveats[why]).tolist() for why in Caveat if len(caveats.get(why, ()))}
    return VisitListing(rows["pk"][order], clear, named)


def _rows(visits: VisitQuerySet, wanted: VisitDescription) -> np.ndarray:
    """Only the columns that are needed, since fetching them is most of the work."""
    columns = {"pk": "i8", "index": "i8", "start": "f8", "end": "f8"}
    if wanted.kind:
        visits = visits.of_kind(wanted.kind)
    elif wanted.ranks:
        columns["kind"] = "O"
    if wanted.direction:
        visits = visits.filter(Q(directions__contains=wanted.direction) | Q(directions=""))
    if wanted.colours:
        columns["colours"] = "O"
    if wanted.bag:
        columns["bag"] = "f8"
    return np.array(
        list(visits.order_by("index", "start", "pk").values_list(*columns)), list(columns.items())
    )


def _within(dates: DateFilter, times: np.ndarray, zone: tzinfo) -> np.ndarray:
    """Which of the rows of an arrival and a departure meet the dates, or are undated."""
    undated = np.isnan(times[:, 0])
    if dates == DateFilter() or undated.all():
        return np.ones(len(times), bool)
    first, last = np.minimum(*times.T), np.maximum(*times.T)  # a clock may be set back
    # Only the days that have visits, since one wrong clock may put a file decades away.
    starts, ends = first[~undated] // DAY, last[~undated] // DAY + 1
    days = [(day, day + 1) for day in np.unique(starts).tolist()]
    days += zip(*np.array([starts, ends])[:, ends > starts + 1].tolist(), strict=True)
    spans = []
    for start, end in union(days):
        origin = datetime.fromtimestamp(start * DAY, UTC)
        wanted = dates.wanted(origin, (end - start) * DAY, zone)
        spans += [(opens + start * DAY, closes + start * DAY) for opens, closes in wanted]
    return undated | meets(spans, first, last)


def _fit(rows: np.ndarray, wanted: VisitDescription) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How well each fits, whether clearly, and whether it has what colour is needed to tell."""
    are_coloured = np.ones(len(rows), bool)
    are_clear = are_coloured.copy() if wanted.kind else rows["kind"] == Kind.PERSON.value
    fits = np.where(are_clear, 1, _OTHER_KIND)
    if wanted.colours:
        shares = unpack_colours(rows["colours"].tolist())
        are_coloured = shares[:, 0].sum(axis=1) > 0
        for part, colour in wanted.colours.items():
            fits *= colour_fit(shares, part, colour)
            are_clear &= is_clearly(shares, part, colour)
    if wanted.bag:
        fits *= _UNSEEN_BAG + (rows["bag"] / CLEAR_BAG).clip(max=1)
        are_clear &= rows["bag"] >= CLEAR_BAG
    return fits, are_clear, are_coloured
