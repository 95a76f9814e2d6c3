"""Answers a question about a place a few hours of footage at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from django.contrib.auth.models import AnonymousUser, User

from indexing.cases import audit
from search.changes.cells import finest_patch
from search.changes.moments import Moment
from search.changes.parameters import ChangeKind
from search.filters.ranges import length
from search.places.cursors import MOST_CARRIED, PageCursor
from search.places.footage import FootagePiece, PlaceFootage, Position, Unexamined
from search.places.series import Change, PlaceQuestion, Series

# A page ends at whichever comes first.
MOST_READINGS = 10_000_000  # of one cell in one sample
MOST_PIECES = 300
MOST_CHANGES = 50  # but it ends only with a piece
_CONTEXT = 10.0  # seconds, besides two stays, that a change needs on either side


class StaleCursor(Exception):
    """The message is for the user."""


@dataclass
class ChangesPage:
    smallest_thing: int  # pixels
    changes: list[Change] = field(default_factory=list)
    view_changes: list[Change] = field(default_factory=list)
    unexamined: list[Unexamined] = field(default_factory=list)
    seconds_examined: float = 0
    seconds_unrecorded: float = 0
    has_detail: bool = False
    progress: float = 1
    next: PageCursor | None = None


def find_changes(
    user: User | AnonymousUser, question: PlaceQuestion, cursor: PageCursor | None = None
) -> ChangesPage:
    _log(user, question, is_continued=cursor is not None)
    cursor = cursor or PageCursor([], [], None)
    footage = PlaceFootage(question.video, question.whole_camera)
    if cursor.start and cursor.start[0] not in footage.placements:
        raise StaleCursor("Some of this footage has been deleted or moved meanwhile. Ask again.")
    detail = question.usual_detail(footage.piece_holding(question.video, question.frame))
    carried = footage.pieces_at([*cursor.settled, *cursor.open])
    pieces, following = _take(footage.pieces_from(cursor.start), question)
    every = _examine(carried + pieces, question, detail)
    moments = _moments(every, cursor.settled)
    if len(moments) > MOST_CHANGES:
        _, _, last = moments[MOST_CHANGES]
        kept = next((n + 1 for n, piece in enumerate(pieces) if piece.position == last), 1)
        if kept < len(pieces):
            pieces, following = pieces[:kept], pieces[kept]
            every = _examine(carried + pieces, question, detail)
            moments = _moments(every, cursor.settled)

    page = ChangesPage(smallest_thing=finest_patch(question.box))
    if following:
        page.next = _next_cursor(every, cursor.settled, following)
        page.progress = footage.progress_at(following)
    for series, moment, position in moments:
        if not page.next or position not in page.next.open:
            listed = page.view_changes if moment.kind == ChangeKind.VIEW else page.changes
            listed.append(series.change_at(moment))
    _account(page, pieces, every)
    return page


def _log(user: User | AnonymousUser, question: PlaceQuestion, is_continued: bool) -> None:
    video, frame, box, whole_camera, stay = question
    asked = {"changes_in": ",".join(f"{side:g}" for side in box), "frame": frame, "stay": stay}
    scope = {"camera": video.camera} if whole_camera else {}
    audit.record_video(user, "searched", video, once=is_continued, **asked, **scope)


def _take(
    pieces: Iterator[FootagePiece], question: PlaceQuestion
) -> tuple[list[FootagePiece], FootagePiece | None]:
    """A page's worth, and the one after them."""
    taken: list[FootagePiece] = []
    cells = readings = 0
    for piece in pieces:
        if readings >= MOST_READINGS or len(taken) >= MOST_PIECES:
            return taken, piece
        taken.append(piece)
        if piece.reading:
            cells = cells or len(question.cells_in(piece.video, piece.reading).numbers)
            readings += cells * len(piece.reading.samples)
    return taken, None


def _examine(
    pieces: Sequence[FootagePiece], question: PlaceQuestion, detail: float
) -> list[Series]:
    readable = (piece for piece in pieces if piece.reading)
    groups = groupby(readable, lambda piece: piece.series)
    return [Series(list(own), question, detail) for _, own in groups]


def _moments(
    every: Sequence[Series], settled: Sequence[Position]
) -> list[tuple[Series, Moment, Position]]:
    """Those not given before, each with the piece in which it ends."""
    return [
        (series, moment, position)
        for series in every
        for moment in series.moments
        if (position := series.pieces[series.piece_of(moment.after)].position) not in settled
    ]


def _next_cursor(
    every: Sequence[Series], given: Sequence[Position], start: FootagePiece
) -> PageCursor:
    """The last pieces stay open, and enough before them is carried to show the earlier state."""
    cursor = PageCursor([], [], start.position)
    if not every or (series := every[-1]).pieces[0].series != start.series:
        return cursor
    needed = 2 * series.question.stay + _CONTEXT
    ahead = behind = 0.0
    for number, piece in reversed(list(enumerate(series.pieces))):
        seconds = series.seconds_seen(number)
        is_due = ahead < needed and len(cursor.open) < MOST_CARRIED
        if is_due and not cursor.settled and piece.position not in given:
            cursor.open[:0] = [piece.position] * bool(seconds)
            ahead += seconds
        elif series.is_ever_still(number):
            cursor.settled.insert(0, piece.position)
            behind += seconds
            if behind >= needed or len(cursor.settled) == MOST_CARRIED:
                break
    return cursor


def _account(page: ChangesPage, pieces: Sequence[FootagePiece], every: Sequence[Series]) -> None:
    """Of the pieces that this page was the first to read."""
    unseen = {
        piece.position: series.unseen(number)
        for series in every
        for number, piece in enumerate(series.pieces)
    }
    page.has_detail = any(series.has_detail for series in every)
    for piece in pieces:
        own = unseen.get(piece.position, [])
        page.seconds_examined += length(piece.stretches) - length(g.span for g in own if g.span)
        page.seconds_unrecorded += piece.unrecorded
        for gap in (*piece.gaps, *own):
            page.unexamined.append(_continued(page.unexamined, gap))


def _continued(listed: list[Unexamined], gap: Unexamined) -> Unexamined:
    """A gap that carries on from the last listed takes its place."""
    if listed and gap.span:
        video, span, reason = listed[-1]
        if span and (video, span[1], reason) == (gap.video, gap.span[0], gap.reason):
            return listed.pop()._replace(span=(span[0], gap.span[1]))
    return gap
