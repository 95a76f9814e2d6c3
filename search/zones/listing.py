"""Everyone who passed through a zone, over all of its camera's footage, in corrected time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from indexing.models import Video, VisitIndex, elapsed_at
from indexing.models.dating import elapsed_at_each
from indexing.outlines import SIDES
from search.filters.ranges import DateFilter, meets
from search.models import Zone
from search.zones.coverage import ZoneSource, account_for
from search.zones.passes import KINDS, STORED_PASS, IndexReplaced, passes_in
from search.zones.services import same_camera

WAYS = [*SIDES, "inside"]  # the last is NO_SIDE

LISTED_PASS = np.dtype(
    [
        *STORED_PASS.descr,
        ("source", "<i4"),  # an index into the list's sources
        ("clock_start", "<f8"),  # seconds since 1970, or NaN
        ("clock_end", "<f8"),
    ]
)


@dataclass
class PassList:
    zone: Zone
    sources: list[ZoneSource]
    rows: np.ndarray  # of LISTED_PASS, by time, with the undated last
    ways: list[dict[str, Any]]  # how many went each way, whichever were asked for

    def described(self, rows: np.ndarray) -> Iterator[dict[str, Any]]:
        time_zone, is_area = self.zone.video.case.zone, self.zone.shape == Zone.Shape.AREA

        def moment(clock: float) -> datetime | None:
            return None if clock != clock else datetime.fromtimestamp(clock, time_zone)

        for row in rows.tolist():
            visit, kind, frame, start, end, in_view, came_from, went_to, source, first, last = row
            video = self.sources[source].video
            yield {
                "visit": visit,
                "type": KINDS[kind].value,
                "video": video,
                "frame": frame,
                "start": start,
                "end": end,
                "recorded_start": moment(first),
                "recorded_end": moment(last),
                "seconds": round(end - start, 3) if is_area and not video.is_stills else None,
                "seconds_in_view": None if video.is_stills else in_view,
                "came_from": WAYS[came_from],
                "went_to": WAYS[went_to],
            }

    @property
    def coverage(self) -> dict[str, Any]:
        video, sources = self.zone.video, self.sources
        unnamed = Video.objects.filter(case=video.case_id, camera="").exclude(pk=video.pk)
        return {
            "sources": len(sources),
            "complete": bool(sources) and all(each.looked_at == "all" for each in sources),
            "waiting": any(each.is_waiting for each in sources),
            "seconds": round(sum(e.watched for e in sources if not e.video.is_stills), 3),
            "stills": int(sum(each.watched for each in sources if each.video.is_stills)),
            "without_camera": unnamed.count(),
            "notes": [
                {
                    "video": each.video.pk,
                    "source": each.video.name,
                    "looked_at": each.looked_at,
                    "reason": " ".join(each.remarks),
                }
                for each in sorted(sources, key=lambda each: each.looked_at == "all")
                if each.remarks
            ],
        }


def list_passes(
    zone: Zone, dates: DateFilter, kind: str = "", came_from: str = "", went_to: str = ""
) -> PassList:
    sources = list(_sources(zone, dates))
    found = [_passes_of(zone, source, number) for number, source in enumerate(sources)]
    rows = np.concatenate([np.empty(0, LISTED_PASS), *found])
    if kind:
        rows = rows[np.array([kind in (each, each.group) for each in KINDS])[rows["kind"]]]
    sides = {name: rows[name] % len(WAYS) for name in ("came_from", "went_to")}
    counts = np.bincount(sides["came_from"] * len(WAYS) + sides["went_to"]).tolist()
    ways = [
        {"came_from": WAYS[way // len(WAYS)], "went_to": WAYS[way % len(WAYS)], "count": number}
        for way, number in enumerate(counts)
        if number
    ]
    is_wanted = np.ones(len(rows), bool)
    for name, side in {"came_from": came_from, "went_to": went_to}.items():
        if side:
            is_wanted &= sides[name] == WAYS.index(side)
    rows = rows[is_wanted]
    order = np.lexsort([rows[name] for name in ("visit", "frame", "source", "clock_start")])
    return PassList(zone, sources, rows[order], ways)


def _sources(zone: Zone, dates: DateFilter) -> Iterator[ZoneSource]:
    videos = same_camera(zone.video).order_by("pk")
    ready = VisitIndex.objects.filter(video__in=videos, status=VisitIndex.Status.READY)
    indexes = {index.video_id: index for index in ready}
    unready = videos.exclude(visit_indexes__in=ready).with_forests().in_bulk()
    for video in videos:
        video = unready.get(video.pk, video)
        video.case = zone.video.case
        if index := indexes.get(video.pk):
            index.video = video
        if source := account_for(zone, video, index, dates):
            yield source


def _passes_of(zone: Zone, source: ZoneSource, number: int) -> np.ndarray:
    stored = np.empty(0, STORED_PASS)
    try:
        stored = passes_in(zone, source.index) if source.index else stored
    except IndexReplaced:
        source.leave_out("Its people and vehicles were being found again.")
        source.is_waiting = True
    stretches = ("frame", "frame") if source.video.is_stills else ("start", "end")
    stored = stored[meets(source.spans, *(stored[name] for name in stretches))]
    rows = np.empty(len(stored), LISTED_PASS)
    rows[list(STORED_PASS.names or ())], rows["source"] = stored, number
    for name, column in zip(("clock_start", "clock_end"), stretches, strict=True):
        rows[name] = _clock_times(source, stored[column])
    return rows


def _clock_times(source: ZoneSource, places: np.ndarray) -> np.ndarray:
    """`places` are seconds of a video, or frames of stills."""
    video = source.video
    if video.is_stills:
        moments = (video.clock_time(0, source.still_times[frame]) for frame in places.tolist())
        return np.array([each.timestamp() if each else np.nan for each in moments])
    if (origin := video.clock_time(0)) is None:
        return np.full(len(places), np.nan)
    if knots := video.knots:
        places = elapsed_at_each(knots, places) - elapsed_at(knots, 0)
    return (origin.timestamp() + places).round(3)
