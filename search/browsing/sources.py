"""The footage that is being browsed, as arrays, since a case may have ten thousand files."""

import math
from datetime import datetime
from enum import StrEnum

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from indexing.models import Still, Video, Visit, VisitIndex
from indexing.models.dating import elapsed_at_each
from indexing.models.visits import FIRST_WITH_ATTRIBUTES

_STILLS = Video.Kind.STILLS
# Of an index: some of its source was not looked at, for a failure, for damage or as unreadable.
_PARTLY_READ = Exists(Still.objects.filter(video=OuterRef("video")).exclude(unread=""))
_HAS_GAPS = ~Q(unread_frames=[], lost=[], video__missing=[], video__unread_seconds=0) | _PARTLY_READ


class Caveat(StrEnum):
    """Why a list does not tell the whole truth about a source."""

    NOT_READY = "not_ready"  # its visits are not known, so none is listed
    PARTLY_READY = "partly_ready"
    UNDATED = "undated"  # listed last, whatever times were asked for
    NO_ATTRIBUTES = "no_attributes"  # its index is older than colours, bags and directions
    NO_COLOUR = "no_colour"
    STILLS = "stills"  # which have no direction or length of stay


class BrowsedSources:
    def __init__(self, videos: QuerySet[Video]) -> None:
        self._videos = videos.order_by("pk")
        self.indexes = VisitIndex.objects.filter(video__in=videos, status=VisitIndex.Status.READY)
        rows = list(self._videos.values_list("pk", "kind", "recorded", "correction"))
        self._ids = np.array([row[0] for row in rows], int)
        self.stills = [pk for pk, kind, *_ in rows if kind == _STILLS]
        self._origins = np.array([_seconds(recorded) + shift for *_, recorded, shift in rows])
        ready = self.indexes.order_by("pk").values_list("pk", "video", "tracker_version")
        self._ready = np.array(list(ready), int).reshape(-1, 3)
        self._ready = self._ready[np.isin(self._ready[:, 1], self._ids)]

    def caveats(self) -> dict[Caveat, np.ndarray]:
        """The ids of the sources, for those caveats that hold whatever is asked."""
        _, videos, versions = self._ready.T
        holed = self.indexes.filter(_HAS_GAPS).values_list("video", flat=True)
        return {
            Caveat.NOT_READY: np.setdiff1d(self._ids, videos),
            Caveat.PARTLY_READY: np.array(list(holed), int),
            Caveat.NO_ATTRIBUTES: videos[versions < FIRST_WITH_ATTRIBUTES],
            Caveat.UNDATED: np.setdiff1d(self._ids[np.isnan(self._origins)], self.stills),
        }

    def videos_of(self, indexes: np.ndarray) -> np.ndarray:
        """The source of each. It is 0 for an index that has become ready since this was made."""
        known, videos, _ = np.r_[self._ready, [[0, 0, 0]]].T
        at = known[:-1].searchsorted(indexes)
        return np.where(known[at] == indexes, videos[at], 0)

    def on_clock(self, visits: np.ndarray, videos: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """Rows of seconds in these visits' videos as corrected seconds since 1970, or NaN."""
        origins = self._origins[self._ids.searchsorted(videos), None]
        times, order = origins + seconds, np.argsort(videos, kind="stable")
        uneven = self._videos.filter(~Q(clock_knots=[]) | Q(kind=_STILLS))
        dating = ("kind", "recorded", "time_typed", "correction", *Video.TIME_FIELDS)
        folders = {}
        for video in uneven.only(*dating):
            if video.is_stills:
                folders[video.pk] = video
            else:
                own = order[slice(*videos.searchsorted([video.pk, video.pk + 1], sorter=order))]
                times[own] = origins[own] + elapsed_at_each(video.knots, seconds[own])
        if folders:
            in_stills = Visit.objects.filter(index__in=self.indexes.filter(video__kind=_STILLS))
            dated = {
                pk: _seconds(folders[video].clock_time(0, stated))
                for pk, video, stated in in_stills.values_list(
                    "pk", "video", "still__recorded_in_file"
                )
                if video in folders
            }
            own = np.flatnonzero(np.isin(videos, list(folders)))
            times[own] = np.array([dated.get(pk, math.nan) for pk in visits[own].tolist()])[:, None]
        return times


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else math.nan
