"""The visits that a track might go on as: those that begin near its end, or end near its start."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from indexing.footage.frames import load_survey
from indexing.media.errors import UnreadableMedia
from indexing.models import Visit, VisitIndex
from indexing.networks.kinds import Kind
from search.models import Track
from search.tracks.additions import HANDOVER, CannotAdd, fitted, stretch_of

SIDES = ["before", "after"]
ON_EACH_SIDE = 3
_LONGEST_GAP = 30  # seconds
_CONSIDERED = 40  # the nearest in time, on each side
# In lengths of the box's longer side: how far a box may jump, and go in a second, and in all.
_JUMP, _SPEED, _REACH = 1.5, 2, 6
_SECONDS_A_LENGTH = 3  # a gap of so long counts as much as one length


class Candidate(NamedTuple):
    cost: float
    side: str
    visit: Visit


def candidates(track: Track) -> list[Candidate]:
    """The nearest first, by time and place alone. Each can be joined."""
    index = track.video.ready_visits
    if index is None or not len(track.kept):
        return []
    try:
        times = load_survey(track.video).times
    except UnreadableMedia:
        return []
    found = [each for side in SIDES for each in _on_side(track, index, times, side)]
    return sorted(found, key=lambda each: each.cost)


def _on_side(track: Track, index: VisitIndex, times: np.ndarray, side: str) -> list[Candidate]:
    is_after = side == "after"
    own = track.kept[-1 if is_after else 0]
    reach = (-HANDOVER, _LONGEST_GAP) if is_after else (-_LONGEST_GAP, HANDOVER)
    frames = times.searchsorted(own["time"] + np.array(reach)).tolist()
    visits = index.visits.filter(kind__in=[each for each in Kind if track.kind in ("", each.group)])
    if is_after:
        visits = visits.filter(first_frame__range=frames, last_frame__gt=own["frame"])
    else:
        visits = visits.filter(last_frame__range=frames, first_frame__lt=own["frame"])
    near = []
    for visit in visits.order_by("first_frame" if is_after else "-last_frame")[:_CONSIDERED]:
        time, *box = visit.path(2)[0 if is_after else -1]
        gap = abs(time - own["time"])
        distance = math.dist(_middle(box), _middle(own["box"])) / max(*box[2:], *own["box"][2:])
        if distance <= min(_JUMP + _SPEED * gap, _REACH):
            near.append(Candidate(distance + gap / _SECONDS_A_LENGTH, side, visit))
    joinable: list[Candidate] = []
    for each in sorted(near, key=lambda each: each.cost):
        if len(joinable) < ON_EACH_SIDE:
            with suppress(CannotAdd):
                fitted(track, stretch_of(each.visit, track.time))
                joinable.append(each)
    return joinable


def _middle(box: list[float]) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2
