"""A camera's footage as a row of pieces, one for each segment, with what is missing from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np
from django.db.models import QuerySet

from indexing.batches import batches
from indexing.cases.cameras import spellings
from indexing.engine.segment import DamagedSegment, DefaultSegment, open_segment
from indexing.models import DEFAULT_PROFILE, Segment, Video
from search.cameras.files import CLOCK_FIELDS, runs_of
from search.changes.history import SegmentReading
from search.coverage.extents import full_duration, recorded_within
from search.coverage.plan import plan_search
from search.coverage.source_plan import SourcePlan
from search.filters.ranges import DateFilter, Span, contains, intersect, length, subtract
from search.filters.scope import Scope

STILLS = "Stills are not compared with each other. Look through them."
OTHER_PROFILE = "Its profile keeps no record of places. Index it with the default profile."
LOST = "These frames are missing, or could not be decoded."
UNREAD = "A part of its file could not be read."
UNDATED = "It has no time, so it was not compared with the camera's other files."
RESIZED = "Its picture has another size, so it was not compared with the file before it."
_PLANNED_AT_ONCE = 50  # files
_SLIGHT_OVERLAP = 2.0  # seconds, by which the times of files that follow each other are out

Position = tuple[int, int]  # a video's id, and the first frame of a piece


class Unexamined(NamedTuple):
    """Footage in which no change can be ruled out. With no span, see the reason for how much."""

    video: Video
    span: Span | None
    reason: str


class Placement(NamedTuple):
    """How a file follows those before it."""

    series: int  # files of one series are compared with each other
    pause: float  # seconds before it in which nothing was recorded
    remark: str


@dataclass
class FootagePiece:
    """A segment or, with a first frame of -1, what a source lacks."""

    video: Video
    first_frame: int
    series: int
    reading: SegmentReading | None = None
    stretches: Sequence[Span] = ()  # the seconds that `reading` answers for
    gaps: list[Unexamined] = field(default_factory=list)
    unrecorded: float = 0

    @property
    def position(self) -> Position:
        return self.video.pk, self.first_frame


class _OnlyThese(Scope):
    @property
    def videos(self) -> QuerySet[Video]:
        return Video.objects.filter(pk__in=self.video_ids)


class PlaceFootage:
    """One video, or its camera's files by corrected time, with the undated ones last."""

    def __init__(self, video: Video, whole_camera: bool) -> None:
        self.case, files = video.case, [video]
        if whole_camera:
            videos = self.case.videos.only(*CLOCK_FIELDS, "width", "height")
            files = list(videos.filter(camera__in=spellings(videos, [video.camera])))
        self.placements = _placements(files)

    def pieces_from(self, start: Position | None) -> Iterator[FootagePiece]:
        ids = list(self.placements)
        first, frame = start or (ids[0], -1)
        for batch in batches(ids[ids.index(first) :], _PLANNED_AT_ONCE):
            for source, row in self._rows(batch):
                if source.video.pk != first or (row.first_frame if row else -1) >= frame:
                    yield self._piece(source, row)

    def pieces_at(self, positions: Sequence[Position]) -> list[FootagePiece]:
        ids = [pk for pk in dict.fromkeys(pk for pk, _ in positions) if pk in self.placements]
        return [
            self._piece(source, row)
            for source, row in self._rows(ids)
            if row and (source.video.pk, row.first_frame) in positions
        ]

    def piece_holding(self, video: Video, frame: int) -> FootagePiece | None:
        rows = (each for each in self._rows([video.pk]) if each[1] and frame < each[1].end_frame)
        return next((self._piece(*each) for each in rows), None)

    def progress_at(self, piece: FootagePiece) -> float:
        """From 0 to 1, with each file counting the same."""
        within = max(piece.first_frame, 0) / (piece.video.frame_count or 1)
        return (list(self.placements).index(piece.video.pk) + within) / len(self.placements)

    def _rows(self, ids: list[int]) -> Iterator[tuple[SourcePlan, Segment | None]]:
        """Each source on its own, which stands for its gaps, and then with each segment."""
        scope = _OnlyThese([self.case], video_ids=ids)
        plans = {each.video.pk: each for each in plan_search(scope, DateFilter(), DEFAULT_PROFILE)}
        forests = {each.forest.pk: each for each in plans.values() if each.forest}
        rows = defaultdict(list)
        for row in Segment.objects.filter(forest__in=forests).defer("sample_times"):
            rows[forests[row.forest_id].video.pk].append(row)
        for source in filter(None, map(plans.get, ids)):
            yield source, None
            if not source.video.is_stills:
                yield from ((source, row) for row in rows[source.video.pk])

    def _piece(self, source: SourcePlan, row: Segment | None) -> FootagePiece:
        video = source.video
        series, pause, remark = self.placements[video.pk]
        if row is None:
            gaps = _gaps_of(source) + [Unexamined(video, None, remark)] * bool(remark)
            return FootagePiece(
                video, -1, series, gaps=gaps, unrecorded=pause + length(video.pauses)
            )
        piece = FootagePiece(video, row.first_frame, series)
        stretches = intersect([(row.start, row.end)], source.stretches)
        try:
            path = source.forest.folder / row.file_name  # type: ignore[union-attr]
            segment = cast(DefaultSegment, open_segment(path, row.size, video.notes_folder))
        except DamagedSegment as error:
            reason = f"Not read, as {error}. Index it again."
            piece.gaps = [Unexamined(video, span, reason) for span in stretches]
            return piece
        samples = np.flatnonzero(segment.whole & contains(stretches, segment.times))
        if len(samples):
            piece.reading, piece.stretches = SegmentReading(segment, samples), stretches
        else:
            piece.gaps = [Unexamined(video, span, LOST) for span in stretches]
        return piece


def _placements(files: list[Video]) -> dict[int, Placement]:
    """By id, in order. A file that overlaps the last begins a series, or time would run back."""
    runs = {each: runs_of(each) for each in files}
    starts = {each: runs[each][0].clock_start if runs[each] else np.inf for each in files}
    placements, series, last, latest = {}, 0, None, np.inf
    for video in sorted(files, key=lambda each: (starts[each], each.pk)):
        pause, remark = 0.0, ""
        if not runs[video]:
            series += 1
            remark = UNDATED if len(files) > 1 and video.duration and not video.is_stills else ""
        else:
            pause, end = max(starts[video] - latest, 0), runs[video][-1].clock_end
            if last and (last.width, last.height) != (video.width, video.height):
                series, remark = series + 1, RESIZED
            elif last and starts[video] < runs[last][-1].clock_end - _SLIGHT_OVERLAP:
                series += 1
            last, latest = video, max(latest, end) if last else end
        placements[video.pk] = Placement(series, pause, remark)
    return placements


def _gaps_of(source: SourcePlan) -> list[Unexamined]:
    video = source.video
    if video.is_stills:
        return [Unexamined(video, None, STILLS)]
    if not source.forest:
        reason = source.reason if source.forests or not video.searchable else OTHER_PROFILE
        return [Unexamined(video, (0, video.duration) if video.duration else None, reason)]
    if not video.duration:
        return [Unexamined(video, None, source.reason)]
    missed = subtract(recorded_within(video, [(0, full_duration(video))]), source.stretches)
    lost = [(start, end) for start, end in source.forest.lost + video.missing]
    gaps = [Unexamined(video, span, LOST) for span in intersect(missed, lost)]
    gaps += [Unexamined(video, span, source.reason or LOST) for span in subtract(missed, lost)]
    return gaps + [Unexamined(video, None, UNREAD)] * bool(source.unread)
