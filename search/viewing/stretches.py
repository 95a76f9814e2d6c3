"""Cuts all of a case's footage into stretches: watched, only searched, or untouched."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import compress, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from indexing.batches import batches
from indexing.models import Case, Video
from search.cameras.files import camera_order, files_of
from search.coverage.extents import (
    clock_runs,
    footage_spans,
    still_times,
    wanted_seconds,
    wanted_stills,
)
from search.coverage.record import TOUCHING
from search.coverage.searched import searched_spans
from search.filters.ranges import DateFilter, Span, contains, intersect, length, subtract, union
from search.models import Viewing

NOT_READ = "The file has not been read, so its length is not known."
UNREADABLE = "This much of the file could not be read."
_SLIVER = 0.005  # seconds. Less is the rounding of an edge, and not a frame.


class Attention(StrEnum):
    WATCHED = "watched"  # and perhaps searched too
    SEARCHED = "searched"  # and not watched
    UNTOUCHED = "untouched"


class Viewer(NamedTuple):
    name: str
    speed: float
    deleted: bool  # their account


class Edge(NamedTuple):
    """One end of a stretch."""

    video: Video
    clock: float | None = None  # corrected, in seconds since 1970
    seconds: float | None = None  # of a video
    frame: int | None = None  # of stills

    @property
    def time(self) -> datetime | None:
        zone = self.video.case.zone
        return None if self.clock is None else datetime.fromtimestamp(self.clock, zone)


@dataclass(slots=True)
class ReportStretch:
    """Footage of one camera that runs on, perhaps through several files, and was treated alike."""

    state: Attention
    start: Edge
    end: Edge
    seconds: float = 0
    stills: int = 0
    viewers: tuple[Viewer, ...] = ()
    files: int = 1
    note: str = ""

    @property
    def camera(self) -> str:
        return self.start.video.camera


def stretches_of(case: Case, camera: str | None, dates: DateFilter) -> list[ReportStretch]:
    """By camera and then by time. Undated footage comes last, and lies within any dates."""
    videos = files_of(case, camera, dates)
    searched, watched = searched_spans(videos), _watched_spans(videos)
    times = still_times(video for video in videos if video.is_stills)
    stretches: list[ReportStretch] = []
    for video in videos:
        if video.is_stills:
            stretches += _of_stills(video, dates, searched[video.pk], times[video.pk])
        else:
            stretches += _of_video(video, dates, searched[video.pk], watched[video.pk])
    return _joined(sorted(stretches, key=_order))


def _watched_spans(videos: Sequence[Video]) -> defaultdict[int, dict[Viewer, list[Span]]]:
    watched: defaultdict[int, dict[Viewer, list[Span]]] = defaultdict(dict)
    for batch in batches(videos):
        by_id = {video.pk: video for video in batch}
        rows = Viewing.objects.filter(video__in=by_id).prefetch_related("member")
        for row in rows.defer("opened"):
            row.video, member = by_id[row.video_id], row.member
            viewer = Viewer(member.username if member else row.username, row.speed, not member)
            watched[row.video_id].setdefault(viewer, []).extend(row.spans)
    return watched


def _of_video(
    video: Video, dates: DateFilter, searched: list[Span], watched: dict[Viewer, list[Span]]
) -> Iterator[ReportStretch]:
    if not (wanted := wanted_seconds(video, dates)):
        return
    origin = video.clock_time(0)
    whole = Edge(video, origin.timestamp() if origin else None)
    if video.duration is None:
        yield ReportStretch(Attention.UNTOUCHED, whole, Edge(video), note=NOT_READ)
    elif lost := video.unread_seconds + length(intersect(wanted, map(tuple, video.missing))):
        yield ReportStretch(Attention.UNTOUCHED, whole, Edge(video), lost, note=UNREADABLE)
    footage = intersect(footage_spans(video), wanted)
    for state, viewers, spans in _parts(footage, searched, watched):
        for run in clock_runs(video, spans, whole.clock or 0):
            if (seconds := run.end - run.start) > _SLIVER:
                start = Edge(video, run.clock_start if origin else None, run.start)
                end = Edge(video, run.clock_end if origin else None, run.end)
                yield ReportStretch(state, start, end, seconds, viewers=viewers)


def _parts(
    footage: list[Span], searched: list[Span], watched: dict[Viewer, list[Span]]
) -> Iterator[tuple[Attention, tuple[Viewer, ...], list[Span]]]:
    """Each second is in one part, so that the parts add up to the footage."""
    parts: dict[tuple[Viewer, ...], list[Span]] = {(): footage}
    for viewer in sorted(watched):
        for others, spans in list(parts.items()):
            if shared := intersect(spans, watched[viewer]):
                parts[*others, viewer], parts[others] = shared, subtract(spans, shared)
    unwatched = parts.pop(())
    untouched = subtract(unwatched, searched)
    yield from ((Attention.WATCHED, viewers, union(spans)) for viewers, spans in parts.items())
    yield Attention.SEARCHED, (), subtract(unwatched, untouched)
    yield Attention.UNTOUCHED, (), untouched


def _of_stills(
    video: Video, dates: DateFilter, searched: list[Span], times: Sequence[datetime | None]
) -> Iterator[ReportStretch]:
    """Runs of frames. They cannot be played, so none is watched."""
    is_searched = contains(searched, np.arange(len(times))).tolist()
    clocks = [clock and clock.timestamp() for clock in (video.clock_time(0, t) for t in times)]
    rows = zip(is_searched, range(len(times)), clocks, strict=True)
    for is_done, run in groupby(compress(rows, wanted_stills(video, dates, times)), itemgetter(0)):
        _, frames, moments = zip(*run, strict=True)
        known = [each for each in moments if each is not None]
        start = Edge(video, min(known, default=None), frame=frames[0])
        end = Edge(video, max(known, default=None), frame=frames[-1])
        state = Attention.SEARCHED if is_done else Attention.UNTOUCHED
        yield ReportStretch(state, start, end, stills=len(frames))


def _order(stretch: ReportStretch) -> tuple[object, ...]:
    video, clock, seconds, frame = stretch.start
    return camera_order(video.camera), clock is None, clock or 0, video.pk, seconds or frame or 0


def _joined(stretches: Sequence[ReportStretch]) -> list[ReportStretch]:
    joined: list[ReportStretch] = []
    for each in stretches:
        if joined and _runs_on(last := joined[-1], each):
            last.files += each.start.video != last.end.video
            last.end, last.seconds = each.end, last.seconds + each.seconds
        else:
            joined.append(each)
    return joined


def _runs_on(last: ReportStretch, then: ReportStretch) -> bool:
    """Files that name no camera may be from different ones."""
    end, start = last.end, then.start
    if end.clock is None or start.clock is None or None in (end.seconds, start.seconds):
        return False
    is_alike = (last.camera, last.state, last.viewers) == (then.camera, then.state, then.viewers)
    is_one_camera = bool(last.camera) or end.video == start.video
    return is_alike and is_one_camera and abs(start.clock - end.clock) <= TOUCHING
