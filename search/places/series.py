"""Runs the method on pieces that follow each other, and puts its answers in terms of footage."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexing.boxes import Box
from indexing.models import Video
from search.changes.cells import Cells, choose_cells
from search.changes.history import SegmentReading, Sight, detail_of, sample_interval
from search.changes.moments import Moment, find_moments
from search.changes.parameters import ChangeKind
from search.filters.ranges import Span, intersect
from search.places.footage import FootagePiece, Unexamined
from search.places.people import Company, who_was_near

_UNSEEN = {
    Sight.MOVING: "The camera was moving, or all of the picture was.",
    Sight.DARK: "The picture was too dark, or was covered.",
    Sight.RESTLESS: "The place was never seen still for long enough.",
}
_RESTLESS_NAMED = 15.0  # seconds. For less, it is just someone in the way.


class PlaceQuestion(NamedTuple):
    video: Video
    frame: int
    box: Box
    whole_camera: bool
    stay: float  # seconds for which a state must be seen

    def box_in(self, video: Video) -> Box:
        """A camera's files can differ in size."""
        sides = (video.width, self.video.width), (video.height, self.video.height)
        across, down = ((own or 1) / (drawn or 1) for own, drawn in sides)
        x, y, width, height = self.box
        return x * across, y * down, width * across, height * down

    def cells_in(self, video: Video, reading: SegmentReading) -> Cells:
        return choose_cells(reading.segment.levels, self.box_in(video))

    def usual_detail(self, piece: FootagePiece | None) -> float:
        """That of the frame on which the box was drawn, if `piece` holds it."""
        if not (piece and piece.reading):
            return 0
        segment, samples = piece.reading
        nearest = samples[abs(segment.frames[samples] - self.frame).argmin()]
        return detail_of(segment, self.cells_in(piece.video, piece.reading), int(nearest))


class Glimpse(NamedTuple):
    """The place on one frame."""

    video: Video
    frame: int
    time: float
    box: Box


class Change(NamedTuple):
    kind: ChangeKind
    before: Glimpse
    after: Glimpse
    box: Box  # round what changed
    company: Company


class Series:
    """Pieces of one view, each with a reading, and what the place did in them."""

    def __init__(
        self, pieces: Sequence[FootagePiece], question: PlaceQuestion, detail: float
    ) -> None:
        self.pieces, self.question = pieces, question
        self.readings = [piece.reading for piece in pieces if piece.reading]
        cells = question.cells_in(pieces[0].video, self.readings[0])
        self.moments, sights, self.has_detail = find_moments(
            self.readings, cells, detail, question.stay
        )
        self.starts = np.cumsum([0, *(len(each.samples) for each in self.readings)])
        self.sights = np.split(sights, self.starts[1:-1])

    def piece_of(self, sample: int) -> int:
        return int(self.starts.searchsorted(sample, "right")) - 1

    def seconds_seen(self, number: int) -> float:
        """For how long a piece shows the place, whether or not that is still."""
        is_seen = np.isin(self.sights[number], (Sight.CLEAR, Sight.RESTLESS))
        return int(is_seen.sum()) * sample_interval(self.readings[number].segment)

    def is_ever_still(self, number: int) -> bool:
        return bool((self.sights[number] == Sight.CLEAR).any())

    def change_at(self, moment: Moment) -> Change:
        before, after = self._glimpse(moment.before), self._glimpse(moment.after)
        between = self.pieces[self.piece_of(moment.before) : self.piece_of(moment.after) + 1]
        stretches = {piece.video: [0.0, piece.video.duration or 0] for piece in between}
        stretches[before.video][0] = before.time
        stretches[after.video][1] = after.time
        spans = [(video, (start, end)) for video, (start, end) in stretches.items()]
        return Change(moment.kind, before, after, moment.box, who_was_near(moment.box, spans))

    def unseen(self, number: int) -> list[Unexamined]:
        """The stretches of a piece that do not show the place, unless they are brief."""
        piece, sights = self.pieces[number], self.sights[number]
        segment, samples = self.readings[number]
        times = np.r_[-np.inf, segment.times[samples[1:]], np.inf]
        edges = np.flatnonzero(np.diff(sights != Sight.CLEAR, prepend=False, append=False))
        found = []
        for first, end in edges.reshape(-1, 2):
            sight = Sight(int(np.bincount(sights[first:end]).argmax()))
            least = max(self.question.stay, _RESTLESS_NAMED if sight == Sight.RESTLESS else 0)
            is_all = end - first == len(sights) and not piece.first_frame  # of a short file
            if is_all or (end - first) * sample_interval(segment) >= least:
                span: Span = float(times[first]), float(times[end])
                spans = intersect(piece.stretches, [span])
                found += [Unexamined(piece.video, each, _UNSEEN[sight]) for each in spans]
        return found

    def _glimpse(self, sample: int) -> Glimpse:
        number = self.piece_of(sample)
        video, (segment, samples) = self.pieces[number].video, self.readings[number]
        own = samples[sample - self.starts[number]]
        frame, time = int(segment.frames[own]), float(segment.times[own])
        return Glimpse(video, frame, time, self.question.box_in(video))
