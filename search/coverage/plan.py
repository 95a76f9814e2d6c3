"""Decides which segments a search opens, and accounts for all the footage that it does not.

The account must never overstate: footage counts as searched only if it was recorded, wanted,
decoded without loss, sampled, indexed in the present format, and its segments were read.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import compress

import numpy as np
from django.db.models import Exists, OuterRef
from django.db.models.functions import Length

from indexing.engine.segment import FORMAT_VERSION, DamagedSegment, open_segment
from indexing.jobs.models import Job
from indexing.models import Forest, RecheckJob, Segment
from search.coverage.extents import (
    PARTLY_READ,
    Stills,
    extent_of,
    full_duration,
    recorded_within,
    still_times,
    stills_of,
    wanted_seconds,
    wanted_stills,
)
from search.coverage.source_plan import SourcePlan, State
from search.filters.ranges import (
    DateFilter,
    Span,
    contains,
    intersect,
    length,
    spans_where,
    subtract,
)
from search.filters.scope import Scope

NOTES_QUOTED = 5
TRACKED = "The track's own stretch, from {:.1f} to {:.1f} s, was left out."
UNCHECKED = "It has yet to be checked for parts that an earlier version did not read."
_SAMPLE_TIME = np.dtype("<f8")
_UNFINISHED = {
    Forest.Status.QUEUED.value: "Waiting to be indexed.",
    Forest.Status.INDEXING.value: "Still being indexed.",
    Forest.Status.FAILED.value: "Indexing failed: {}",
    Forest.Status.CANCELLED.value: "Its indexing was cancelled.",
}
_STOPPED = (Forest.Status.FAILED, Forest.Status.CANCELLED)


def plan_search(scope: Scope, dates: DateFilter, profile: str) -> list[SourcePlan]:
    """One SourcePlan for every video in the scope's cases."""
    rechecks = RecheckJob.objects.filter(video=OuterRef("pk")).exclude(status=Job.Status.DONE)
    videos = list(scope.videos.annotate(awaits_recheck=Exists(rechecks)).order_by("pk"))
    cases = {case.pk: case for case in scope.cases}
    # Read before their segments, so a forest that finishes meanwhile is understated, not over.
    forests = defaultdict(list)
    candidates = Forest.objects.filter(profile=profile, video__in=scope.videos)
    for forest in candidates.order_by("pk"):
        forests[forest.video_id].append(forest)
    segments: defaultdict[int, list[Segment]] = defaultdict(list)
    rows = Segment.objects.filter(forest__in=candidates.values("pk"))
    rows = rows.annotate(sample_bytes=Length("sample_times"))
    # Sample times matter only where a range can cut a video.
    for segment in rows if dates != DateFilter() or scope.tracked else rows.defer("sample_times"):
        segments[segment.forest_id].append(segment)
    stills = stills_of(scope.videos)
    times = still_times(scope.videos.none() if dates == DateFilter() else scope.videos)

    sources = []
    for video in videos:
        pk, video.case = video.pk, cases[video.case_id]
        source = SourcePlan(video, scope.chooses(video), forests[pk])
        source.extent, source.tracked = extent_of(video, stills[pk]), (scope.tracked or {}).get(pk)
        if video.is_stills:
            _plan_stills(source, dates, segments, stills[pk], times[pk])
        else:
            _plan_video(source, dates, segments)
        sources.append(source)
    return sources


def _plan_video(
    source: SourcePlan, dates: DateFilter, by_forest: Mapping[int, list[Segment]]
) -> None:
    video, duration = source.video, full_duration(source.video)
    allowed = wanted_seconds(video, dates) if source.chosen else []
    left_out = []
    if source.tracked and intersect(allowed, [source.tracked]):
        allowed = subtract(allowed, [source.tracked])
        left_out = [TRACKED.format(*source.tracked)]
    wanted = recorded_within(video, allowed)
    source.undated = video.recorded is None
    if math.isfinite(duration):
        source.unread = video.unread_seconds if wanted else 0  # when it was is not known
        source.wanted = length(wanted) + source.unread
        source.excluded = length(recorded_within(video, [(0, duration)])) - length(wanted)
    if not (forest := _choose_forest(source, is_wanted=bool(wanted))):
        if not wanted and (left_out or allowed):
            (source.reason,) = left_out or ["Nothing was recorded at the wanted times."]
        return
    segments = by_forest[forest.pk]
    lost: list[Span] = [(start, end) for start, end in forest.lost + video.missing]
    indexed = [(each.start, each.end) for each in segments]
    sampled = wanted
    if allowed != [(0, duration)]:
        source.allowed, source.keep = allowed, lambda _frames, times: contains(allowed, times)
        times = [np.frombuffer(each.sample_times, _SAMPLE_TIME) for each in segments]
        every = np.concatenate([[], *times])
        sampled = list(compress(wanted, np.diff(every.searchsorted(wanted)).ravel()))
        segments = list(compress(segments, (contains(allowed, each).any() for each in times)))
    source.stretches = subtract(intersect(sampled, indexed), lost)
    source.searched = length(source.stretches)
    source.damaged = bool(intersect(wanted, lost))
    gap = length(wanted) - length(sampled) if sampled != wanted else 0
    notes = [f"No sampled frame falls within {gap:.2f} s of the wanted times."] if gap else []
    _open(source, forest, segments, left_out + notes)


def _plan_stills(
    source: SourcePlan,
    dates: DateFilter,
    by_forest: Mapping[int, list[Segment]],
    stills: Stills,
    times: Sequence[datetime | None],  # of each still, unless all dates are wanted
) -> None:
    video = source.video
    wanted = np.full(stills.total, source.chosen)
    if times:
        wanted &= np.array(wanted_stills(video, dates, times))
    source.undated = stills.dated < stills.total and video.clock_time(0) is None
    source.wanted, source.excluded = int(wanted.sum()), int((~wanted).sum())
    if not (forest := _choose_forest(source, is_wanted=source.wanted > 0)):
        return
    if source.excluded:
        source.keep = lambda frames, _times: wanted[frames]
    segments = [
        each for each in by_forest[forest.pk] if wanted[each.first_frame : each.end_frame].any()
    ]
    source.searched = sum(_stills_held(forest, each, wanted) for each in segments)
    is_ready = forest.status == Forest.Status.READY
    expected = sum(wanted[each.first_frame : each.end_frame].sum() for each in segments)
    source.damaged = bool(source.searched < (source.wanted if is_ready else expected))
    segments = segments if source.searched else []
    if stills.partly_read:
        frames = video.stills.filter(PARTLY_READ).values_list("frame", flat=True)
        source.unread = min(source.searched, int(wanted[list(frames)].sum()))
        source.searched -= source.unread
    if source.searched < stills.total:
        source.stretches = _stills_searched(source, segments, wanted)
    _open(source, forest, segments)


def _stills_searched(
    source: SourcePlan, segments: Sequence[Segment], wanted: np.ndarray
) -> list[Span]:
    """The runs of frames, or none if they come to more than were searched."""
    searched = np.zeros_like(wanted)
    for each in segments:
        searched[each.first_frame : each.end_frame] = wanted[each.first_frame : each.end_frame]
    if source.damaged or source.unread:
        unread = source.video.stills.exclude(error="", unread="").values_list("frame", flat=True)
        searched[list(unread)] = False
    is_sure = searched.sum() <= source.searched
    return spans_where(searched) if is_sure else []


def _stills_held(forest: Forest, segment: Segment, wanted: np.ndarray) -> int:
    """How many wanted stills are in the segment. It lacks any that did not decode at the time."""
    own = wanted[segment.first_frame : segment.end_frame]
    held = segment.sample_bytes // _SAMPLE_TIME.itemsize  # type: ignore[attr-defined]
    if held == len(own) or own.all():
        return min(held, int(own.sum()))
    try:  # only the file says which ones it lacks
        path = forest.folder / segment.file_name
        return int(wanted[open_segment(path, segment.size, forest.video.notes_folder).frames].sum())
    except DamagedSegment:
        return int(own.sum())  # until the search fails to read it too, and says why


def _choose_forest(source: SourcePlan, is_wanted: bool) -> Forest | None:
    """The forest to search, or None after noting on the source why there is none."""
    forests = source.forests
    readable = [each for each in forests if each.format_version == FORMAT_VERSION]
    if not source.chosen:
        source.state, source.reason = State.EXCLUDED, "Not among the chosen cameras and videos."
    elif not is_wanted:
        source.state, source.reason = State.EXCLUDED, "Outside the wanted times."
    elif not source.video.searchable:
        source.reason = "Taken out of searches."
    elif not forests:
        source.reason = "Not indexed with this profile."
    elif readable:
        source.forest = readable[0]  # a ready one serves until its replacement is whole
        source.forest.video = source.video
    elif forests[0].format_version < FORMAT_VERSION:
        _note_rebuilding(source)
    else:
        source.reason = "Indexed by a later version of houghsite. Index it again."
        source.needs_indexing = True
    return source.forest


def _open(
    source: SourcePlan, forest: Forest, segments: Sequence[Segment], notes: Sequence[str] = ()
) -> None:
    folder = forest.folder
    source.segments = {folder / each.file_name: each.size for each in segments}
    source.state = State.PARTIAL if segments else State.UNAVAILABLE
    oldest = source.forests[0]
    if oldest.format_version < FORMAT_VERSION and oldest.size:
        _note_rebuilding(source)
    elif forest.status != Forest.Status.READY:
        source.reason = _UNFINISHED[forest.status].format(forest.error)
    else:
        if segments and not source.unread:
            source.state = State.SEARCHED
        notes = [*notes, *source.video.warnings, *forest.warnings]
        notes += [UNCHECKED] * getattr(source.video, "awaits_recheck", False)
        source.reason = " ".join(notes[:NOTES_QUOTED])
        if len(notes) > NOTES_QUOTED:
            source.reason += f" There are {len(notes) - NOTES_QUOTED} more warnings."
        if not segments and not notes:
            source.reason = "Its index was being replaced. Search again."


def _note_rebuilding(source: SourcePlan) -> None:
    """An index of an older format is rebuilt unasked, so nobody need act unless that stopped."""
    oldest, newest = source.forests[0], source.forests[-1]
    has_stopped = newest.format_version == FORMAT_VERSION and newest.status in _STOPPED
    source.needs_indexing = has_stopped or oldest.status == Forest.Status.CANCELLED
    source.waiting = not source.needs_indexing
    if source.waiting:
        source.reason = "Its index is waiting to be rebuilt after an upgrade."
    else:
        why = _UNFINISHED[newest.status].format(newest.error)
        source.reason = f"Its index is from an earlier version. {why} Index it again."
