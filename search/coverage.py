"""Decides which segments a search opens, and accounts for all the footage that it does not.

The account must never overstate: footage counts as searched only if it was wanted, indexed,
decoded without loss, sampled, and its segments were read.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Max, Min, QuerySet

from indexing.engine.segment import FORMAT_VERSION
from indexing.models import Forest, Segment, Still, Video
from search.filters import Scope
from search.ranges import DateFilter, Span, contains, intersect, length, subtract

NOTES_QUOTED = 5
TRACKED = "The track's own stretch, from {:.1f} to {:.1f} s, was left out."


class State(StrEnum):
    SEARCHED = "searched"
    PARTIAL = "partial"  # counted as unavailable: some wanted footage is not indexed
    EXCLUDED = "excluded"
    UNAVAILABLE = "unavailable"


@dataclass
class Source:
    """What a search does with one video. Amounts are seconds or, for stills, pictures."""

    video: Video
    forest: Forest | None
    chosen: bool  # by camera and video
    extent: Span | None = None
    tracked: Span | None = None  # left out, as the stretch of the track that is the query
    state: State = State.UNAVAILABLE
    reason: str = ""
    undated: bool = False
    damaged: bool = False
    needs_indexing: bool = False
    wanted: float = 0
    excluded: float = 0
    searched: float = 0
    segments: dict[Path, int] = field(default_factory=dict)  # with their sizes
    keep: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None  # of frames and times

    def describe(self, failure: str | None = None) -> dict[str, Any]:
        """`failure` is why a segment could not be read. Then none of the video is vouched for."""
        video = self.video
        searched = 0 if failure else self.searched
        state, reason = self.state, self.reason
        if failure:
            cause = failure.replace(f"{video.index_folder}/", "")  # the server's paths are private
            state, reason = State.UNAVAILABLE, f"Its index could not be read ({cause})."
        amounts = {
            "searched": searched,
            "excluded": self.excluded,
            "unavailable": self.wanted - searched,
        }
        return {
            "video": video.pk,
            "name": video.name,
            "kind": video.kind,
            "camera": video.camera,
            "state": state,
            "reason": reason,
            "undated": self.undated,
            "damaged": self.damaged and not failure,
            "needs_indexing": self.needs_indexing or bool(failure),
            "samples_per_second": self.forest and self.forest.samples_per_second,
            **{f"seconds_{k}": 0 if video.is_stills else round(v, 3) for k, v in amounts.items()},
            **{f"stills_{k}": int(v) if video.is_stills else 0 for k, v in amounts.items()},
        }


def describe(sources: Iterable[Source], failures: Mapping[int, str]) -> list[dict[str, Any]]:
    """What a finished search did with each source. `failures` is by video id."""
    return [source.describe(failures.get(source.video.pk)) for source in sources]


def summarise(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The totals of what `describe` gave."""
    states = [row["state"] for row in rows]
    opened = [row for row in rows if row["state"] in (State.SEARCHED, State.PARTIAL)]
    missed = [row for row in rows if row["state"] == State.UNAVAILABLE]
    rates = {row["samples_per_second"] for row in rows if row["seconds_searched"]}
    return {
        "total": len(rows),
        "searched": states.count(State.SEARCHED),
        "excluded": states.count(State.EXCLUDED),
        "unavailable": states.count(State.UNAVAILABLE) + states.count(State.PARTIAL),
        "partial": states.count(State.PARTIAL),
        "undated": sum(row["undated"] for row in opened),
        "damaged": sum(row["damaged"] for row in opened),
        "unmeasured": sum(
            not row["seconds_unavailable"] and not row["stills_unavailable"] for row in missed
        ),
        "samples_per_second": sorted(rates),
        **{
            f"{unit}_{part}": round(sum(row[f"{unit}_{part}"] for row in rows), 3)
            for unit in ("seconds", "stills")
            for part in ("searched", "excluded", "unavailable")
        },
    }


class Stills(NamedTuple):
    """What a folder's pictures come to, by the times in their files."""

    total: int = 0
    dated: int = 0
    earliest: datetime | None = None
    latest: datetime | None = None


def stills_of(videos: Iterable[Video]) -> defaultdict[int, Stills]:
    time = "recorded_in_file"
    folders = Still.objects.filter(video__in=videos).order_by().values_list("video")
    rows = folders.annotate(all=Count("pk"), dated=Count(time), first=Min(time), last=Max(time))
    return defaultdict(Stills, {pk: Stills(*facts) for pk, *facts in rows})


def extent_of(video: Video, stills: Stills) -> Span | None:
    """When the footage starts and ends by its corrected clock, in seconds since 1970."""
    if video.is_stills:
        start, end = video.clock_time(0, stills.earliest), video.clock_time(0, stills.latest)
    else:
        start, end = video.clock_time(0), video.clock_time(video.duration or 0)
    return (start.timestamp(), end.timestamp()) if start and end else None


def _by_video(stills: QuerySet[Still], field: str) -> defaultdict[int, list[Any]]:
    values = defaultdict(list)
    for pk, value in stills.values_list("video", field):
        values[pk].append(value)
    return values


def plan_search(scope: Scope, dates: DateFilter, profile: str) -> list[Source]:
    """One Source for every video in the scope's cases. Opens no index file."""
    videos, cases = list(scope.videos.order_by("pk")), {case.pk: case for case in scope.cases}
    # Read before their segments, so a forest that finishes meanwhile is understated, not over.
    forests: dict[int, Forest] = {}
    candidates = Forest.objects.filter(profile=profile, video__in=scope.videos)
    for forest in candidates:
        if forest.video_id not in forests or forest.status == Forest.Status.READY:
            forests[forest.video_id] = forest
    segments = defaultdict(list)
    # Sample times matter only where a range can cut a video.
    rows = Segment.objects.filter(forest__in=candidates.values("pk"))
    for segment in rows if dates != DateFilter() or scope.tracked else rows.defer("sample_times"):
        segments[segment.forest_id].append(segment)
    stills, pictures = stills_of(scope.videos), Still.objects.filter(video__in=scope.videos)
    unreadable = _by_video(pictures.exclude(error=""), "frame")
    times = _by_video(pictures.none() if dates == DateFilter() else pictures, "recorded_in_file")

    sources = []
    for video in videos:
        pk, video.case = video.pk, cases[video.case_id]
        source = Source(video, forests.get(pk), scope.chooses(video), extent_of(video, stills[pk]))
        source.tracked = (scope.tracked or {}).get(pk)
        own: list[Segment] = []
        if source.forest:
            source.forest.video = video
            own = segments[source.forest.pk]
        if video.is_stills:
            _plan_stills(source, dates, own, stills[pk], times[pk], unreadable[pk])
        else:
            _plan_video(source, dates, own)
        sources.append(source)
    return sources


def _plan_video(source: Source, dates: DateFilter, segments: Sequence[Segment]) -> None:
    video = source.video
    # Footage that is not yet surveyed could have any length, and a file cut short had more.
    duration = max([video.duration or math.inf, *(end for _, end in video.missing)])
    wanted = dates.wanted(video.corrected, duration, video.case.zone) if source.chosen else []
    left_out = []
    if source.tracked and intersect(wanted, [source.tracked]):
        wanted = subtract(wanted, [source.tracked])
        left_out = [TRACKED.format(*source.tracked)]
    source.undated = video.recorded is None
    if math.isfinite(duration):
        source.wanted = length(wanted)
        source.excluded = duration - source.wanted
    if not (forest := _usable_forest(source, is_wanted=bool(wanted))):
        if left_out and not wanted:
            (source.reason,) = left_out
        return
    lost: list[Span] = [(start, end) for start, end in forest.lost + video.missing]
    indexed = [(each.start, each.end) for each in segments]
    sampled = wanted
    if wanted != [(0, duration)]:
        source.keep = lambda _frames, times: contains(wanted, times)
        times = [np.frombuffer(each.sample_times, "<f8") for each in segments]
        every = np.concatenate([[], *times])
        sampled = [span for span in wanted if np.ptp(every.searchsorted(span))]
        segments = list(compress(segments, (contains(wanted, each).any() for each in times)))
    source.searched = length(subtract(intersect(sampled, indexed), lost))
    source.damaged = bool(intersect(wanted, lost))
    gap = length(wanted) - length(sampled) if sampled != wanted else 0
    notes = [f"No sampled frame falls within {gap:.2f} s of the wanted times."] if gap else []
    _open(source, forest, segments, left_out + notes)


def _plan_stills(
    source: Source,
    dates: DateFilter,
    segments: Sequence[Segment],
    stills: Stills,
    times: Sequence[datetime | None],  # of each still, unless all dates are wanted
    unreadable: list[int],
) -> None:
    video = source.video
    wanted, readable = np.full(stills.total, source.chosen), np.ones(stills.total, bool)
    if times:
        admits = cache(lambda time: dates.admits(video.clock_time(0, time), video.case.zone))
        wanted &= np.array([admits(time) for time in times])
    readable[unreadable] = False
    source.undated = stills.dated < stills.total and video.clock_time(0) is None
    source.wanted, source.excluded = int(wanted.sum()), int((~wanted).sum())
    if not (forest := _usable_forest(source, is_wanted=source.wanted > 0)):
        return
    if source.excluded:
        source.keep = lambda frames, _times: wanted[frames]
    searchable = wanted & readable
    counts = [int(searchable[each.first_frame : each.end_frame].sum()) for each in segments]
    source.searched = sum(counts)
    source.damaged = bool((wanted & ~readable).any())
    _open(source, forest, list(compress(segments, counts)))


def _usable_forest(source: Source, is_wanted: bool) -> Forest | None:
    """The forest to search, or None after noting on the source why there is none."""
    if not source.chosen:
        source.state, source.reason = State.EXCLUDED, "Not among the chosen cameras and videos."
    elif not is_wanted:
        source.state, source.reason = State.EXCLUDED, "Outside the wanted times."
    elif not source.video.searchable:
        source.reason = "Taken out of searches."
    elif source.forest is None:
        source.reason = "Not indexed with this profile."
    elif source.forest.format_version != FORMAT_VERSION:
        source.reason = "Indexed by another version of houghsite. Index it again."
        source.needs_indexing = True
    else:
        return source.forest
    return None


def _open(
    source: Source, forest: Forest, segments: Sequence[Segment], notes: Sequence[str] = ()
) -> None:
    folder = forest.folder
    source.segments = {folder / each.file_name: each.size for each in segments}
    if forest.status == Forest.Status.READY:
        source.state = State.SEARCHED if segments else State.UNAVAILABLE
        notes = [*notes, *source.video.warnings, *forest.warnings]
        source.reason = " ".join(notes[:NOTES_QUOTED])
        if len(notes) > NOTES_QUOTED:
            source.reason += f" There are {len(notes) - NOTES_QUOTED} more warnings."
        if not segments and not notes:
            source.reason = "Its index was being replaced. Search again."
        return
    source.state = State.PARTIAL if segments else State.UNAVAILABLE
    source.reason = {
        Forest.Status.QUEUED.value: "Waiting to be indexed.",
        Forest.Status.INDEXING.value: "Still being indexed.",
        Forest.Status.FAILED.value: f"Indexing failed: {forest.error}",
        Forest.Status.CANCELLED.value: "Its indexing was cancelled.",
    }[forest.status]
