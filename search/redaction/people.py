"""Turns the evidence into a plan's people, so that no box that may be a person is left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.optimize import linear_sum_assignment

from indexing.boxes import overlaps, shared_areas
from indexing.networks.kinds import Kind
from indexing.tracking.tracklets import PERSON
from search.redaction.plans import Basis, PlannedPerson, as_rows, boxes_on
from search.redaction.subject import Kept, choose_subject
from search.redaction.watching import LIKELY, Evidence, Trail

_SAME = 0.35  # overlap of a detection and its track
_SURE = 0.9  # score. A weaker detection within someone's box is a part of them.
_TWIN = 0.6  # overlap of two boxes round one person
_WIDER = 1.3  # in area. A lesser difference is within the margins of the paint.
_WITHIN = 0.7  # share of a box
_TWO_WHEELER = list(Kind).index(Kind.TWO_WHEELER)


def people_in(evidence: Evidence, kept: Kept) -> tuple[PlannedPerson, ...]:
    """The subject comes first, and then the others as they appear."""
    persons = [each for each in evidence.trails if each.kind == PERSON]
    trails_of, stray = _share_out(persons, evidence.tracks)
    tracks = [_filled(*pair) for pair in zip(evidence.tracks, trails_of, strict=True)]
    tracked, untracked = (
        _joined(tracks),
        _joined(each.rows for each in stray if each.score >= LIKELY),
    )
    tracks = [_prolonged(each, untracked, tracked, evidence.near) for each in tracks]
    choice = choose_subject(tracks, untracked, kept, evidence.near)
    subject, others, astray = [], [], []
    for number, (seen, track, trails, is_subject) in enumerate(
        zip(evidence.tracks, tracks, trails_of, choice.steps, strict=True)
    ):
        reach = _enclosing(_joined([track, *trails]))
        is_seen = np.isin(track[:, 0], seen[:, 0])
        subject.append(track[is_subject])
        if len(rows := track[is_seen & ~is_subject]):
            others.append(PlannedPerson(0, rows, is_candidate=number in choice.candidates))
        # Flow may slip onto someone else, so what it adds to a track is only a glimpse.
        is_wider = reach[:, 3:].prod(axis=1) > _WIDER * track[:, 3:].prod(axis=1)
        astray.append(reach[~is_subject & (is_wider | ~is_seen)])
    shown = _joined(subject)
    unplaced = kept.rows[~np.isin(kept.rows[:, 0], shown[:, 0])]
    is_undecided = bool(choice.candidates)  # then nothing in the box is known to be the subject
    thing = unplaced[:0] if is_undecided else unplaced
    astray += [each.rows for each in stray if not _is_subject(each, shown, thing)]
    # A rider who was missed must not pass for a part of the bicycle.
    known = _joined(each.rows for each in evidence.trails if each.kind != _TWO_WHEELER)
    motion = _unexplained(evidence.motion, _joined(tracks), known)
    unsure = _unsure(evidence, subject, kept)
    entries = [
        PlannedPerson(0, shown, is_subject=True, hidden=False, unsure=unsure),
        PlannedPerson(0, unplaced, Basis.THING, is_subject=True, hidden=is_undecided),
        *sorted(others, key=lambda each: each.boxes[0].tolist()),
        PlannedPerson(0, _joined(astray), Basis.GLIMPSES),
        PlannedPerson(0, motion, Basis.MOTION),
    ]
    placed = (each for each in entries if len(each.boxes))
    return tuple(replace(each, id=number) for number, each in enumerate(placed, 1))


def _unsure(evidence: Evidence, subject: Sequence[np.ndarray], kept: Kept) -> list[list[int]]:
    """The stretches in which only the tracker says who the subject is, and it is in doubt."""
    own = (np.intersect1d(a, b[:, 0]) for a, b in zip(evidence.unsure, subject, strict=False))
    frames = np.setdiff1d(np.concatenate([[], *own]), kept.rows[:, 0])
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > max(evidence.near, 2)) + 1)
    return [[int(run[0]), int(run[-1])] for run in runs if len(run)]


def _joined(tables: Iterable[np.ndarray]) -> np.ndarray:
    return as_rows(np.concatenate([np.empty((0, 5)), *tables]))


def _share_out(
    trails: Sequence[Trail], tracks: Sequence[np.ndarray]
) -> tuple[list[list[np.ndarray]], list[Trail]]:
    """The trails of each track, and those of none. A scan gives a track one detection at most."""
    present = defaultdict(list)
    for number, track in enumerate(tracks):
        for row in track:
            present[row[0]].append((number, row[1:]))
    trails_of: list[list[np.ndarray]] = [[] for _ in tracks]
    stray = []
    for frame, group in groupby(trails, lambda each: each.rows[0, 0]):
        own = list(group)
        found, which = np.unique([each.rows[0, 1:] for each in own], axis=0, return_inverse=True)
        table = overlaps(found, np.array([box for _, box in present[frame]]).reshape(-1, 4))
        pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
        owners = {a: present[frame][b][0] for a, b in pairs if table[a, b] >= _SAME}
        for trail, detection in zip(own, which.ravel(), strict=True):
            if detection in owners:
                trails_of[owners[detection]].append(trail.rows)
            else:
                stray.append(trail)
    return trails_of, stray


def _filled(track: np.ndarray, trails: Sequence[np.ndarray]) -> np.ndarray:
    """With the trails' boxes on the frames before it starts, after it ends, and in its gaps."""
    rows = np.concatenate([track, *trails])
    return rows[np.unique(rows[:, 0], return_index=True)[1]]


def _prolonged(track: np.ndarray, found: np.ndarray, tracked: np.ndarray, most: int) -> np.ndarray:
    """The tracker waits for a good view. Go on from each end, while they are found and alone."""
    rows = [track]
    for last, way in (track[0], -1), (track[-1], 1):
        for frame in range(int(last[0]) + way, int(last[0]) + way * (most + 1), way):
            boxes, box = boxes_on(found, frame), last[None, 1:]
            fits = overlaps(box, boxes)[0]
            if fits.max(initial=0) < _TWIN or shared_areas(box, boxes_on(tracked, frame)).any():
                break
            rows.append((last := np.r_[frame, boxes[fits.argmax()]])[None])
    return _joined(rows)


def _enclosing(rows: np.ndarray) -> np.ndarray:
    """One box for each frame, round all of that frame's."""
    frames, starts = np.unique(rows[:, 0], return_index=True)
    low = np.minimum.reduceat(rows[:, 1:3], starts)
    return np.c_[frames, low, np.maximum.reduceat(rows[:, 1:3] + rows[:, 3:], starts) - low]


def _is_subject(trail: Trail, person: np.ndarray, thing: np.ndarray) -> bool:
    """A doubtful find within a person is a part of them. One within a car may be its driver."""
    frame, box = trail.rows[0, 0], trail.rows[:1, 1:]
    own = boxes_on(person, frame)
    if trail.score < _SURE and shared_areas(box, own).sum() >= _WITHIN * box[0, 2:].prod():
        return True
    return bool((overlaps(box, np.r_[own, boxes_on(thing, frame)]) >= _TWIN).any())


def _unexplained(motion: np.ndarray, tracks: np.ndarray, found: np.ndarray) -> np.ndarray:
    """A blob may be several people who touch. The detector's boxes repeat, so only one counts."""
    covered = [
        max(
            shared_areas(row[None, 1:], boxes_on(tracks, row[0])).sum(),
            shared_areas(row[None, 1:], boxes_on(found, row[0])).max(initial=0),
        )
        for row in motion
    ]
    return motion[np.array(covered) < _WITHIN * motion[:, 3:].prod(axis=1)]
