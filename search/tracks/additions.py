"""Making a track from a visit, joining more to it, and carrying it on by hand.

Steps are copied, so a track does not change when visits are indexed again.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.shortcuts import get_object_or_404

from indexing.boxes import iou
from indexing.footage.frames import load_survey
from indexing.footage.visits import visit_under
from indexing.models import Visit
from indexing.tracking.endings import Ending
from indexing.tracking.steps import FARTHEST, STEP
from search.models import Addition, Track
from search.tracks.pictures import prepare_soon
from search.tracks.services import Member, common_frames, lock_track, require_done, settle

HANDOVER = 1.0  # seconds for which two stretches may both have the person, in the same place
_SAME_PLACE = 0.3  # the overlap of two boxes


class CannotAdd(Exception):
    """The message is for the user."""


class AddedSteps(NamedTuple):
    kind: str  # an Addition.Kind
    steps: np.ndarray
    before: str
    after: str

    def only(self, is_kept: np.ndarray, ending: Ending) -> "AddedSteps":
        before, after = self.before if is_kept[0] else ending, self.after if is_kept[-1] else ending
        return AddedSteps(self.kind, self.steps[is_kept], before, after)


def stretch_of(visit: Visit, time: float) -> AddedSteps:
    """As much of the visit as one track takes, round a time."""
    stretch = AddedSteps(Addition.Kind.VISIT, visit.steps, visit.before, visit.after)
    distances = abs(visit.steps["time"] - time)
    return stretch.only(distances <= distances.min() + FARTHEST, Ending.LIMIT)


def open_visit(track: Track, visit: Visit) -> None:
    """Finish a new track at once, with the steps of the visit that it starts on."""
    stretch = stretch_of(visit, track.time)
    track.visit, track.is_from_visit, track.kind = visit, True, visit.group
    track.steps, track.before, track.after = stretch.steps.tobytes(), stretch.before, stretch.after
    track.status, track.progress, track.finished = Track.Status.DONE, 1, track.created
    for name, value in track.summary().items():
        setattr(track, name, value)
    track.save()
    prepare_soon(track)


@transaction.atomic
def join_visit(user: Member, track: Track, visit: Visit) -> None:
    track = lock_track(track)
    _require_alike(track, visit.video_id, visit.group)
    _add(user, track, fitted(track, stretch_of(visit, track.time)), visit=visit.pk)


@transaction.atomic
def join_track(user: Member, track: Track, other: Track) -> None:
    """Each part of it becomes an addition, so that no claim of its own passes for the tracker's."""
    track = lock_track(track)
    if other.pk == track.pk:
        raise CannotAdd("A track cannot be joined to itself.")
    _require_alike(track, other.video_id, other.kind)
    for part in require_done(other).kept_parts:
        is_box = part.addition and part.addition.kind == Addition.Kind.BOX
        kind = Addition.Kind.BOX if is_box else Addition.Kind.TRACK
        stretch = fitted(track, AddedSteps(kind, part.kept, *part.endings))
        _add(user, track, stretch, track_joined=str(other.pk))


@transaction.atomic
def extend_track(
    user: Member, track: Track, frame: int, box: Sequence[float], by_hand: bool = False
) -> None:
    """Say that the person is in this box: with the visit under it or, `by_hand`, with it alone."""
    track = lock_track(track)
    video, time = track.video, round(float(load_survey(track.video).times[frame]), 6)
    placed = np.array([(frame, time, np.round(box, 2), np.nan, 0)], STEP)
    if frame in track.kept["frame"]:
        raise CannotAdd(f"The track has a box on frame {frame}. If it is wrong, first cut it off.")
    visit = None if by_hand else visit_under(video, frame, box)
    if visit is None or track.kind not in ("", visit.group):
        _add(user, track, AddedSteps(Addition.Kind.BOX, placed, Ending.HAND, Ending.HAND))
    else:
        _add(user, track, _from_frame(track, stretch_of(visit, time), placed), visit=visit.pk)


@transaction.atomic
def remove_addition(user: Member, track: Track, pk: int) -> None:
    """Undo one, and no other. The log says whose it was."""
    track = lock_track(track)
    addition = get_object_or_404(track.additions, pk=pk)
    frames = np.frombuffer(addition.steps, STEP)["frame"][[0, -1]].tolist()
    addition.delete()
    settle(track, "addition")
    track.log(user, "changed", undone=addition.kind, frames=frames, added_by=addition.author_name)


def fitted(track: Track, stretch: AddedSteps) -> AddedSteps:
    """Without the moment in which it and the track both have the person. Raises CannotAdd."""
    for part in track.kept_parts:
        if not len(frames := common_frames(stretch.steps, part.kept)):
            continue
        is_common = np.isin(stretch.steps["frame"], frames)
        common, both = stretch.steps[is_common], f"frames {frames[0]} to {frames[-1]}"
        nearest = part.kept["frame"].searchsorted(frames)
        overlaps = [
            iou(*pair) for pair in zip(common["box"], part.kept["box"][nearest], strict=True)
        ]
        if np.median(overlaps) < _SAME_PLACE:
            raise CannotAdd(
                f"The two are in different places on {both}, so they cannot be the same. "
                "If the track is wrong there, first cut it."
            )
        if is_common.all():
            raise CannotAdd(f"The track already has that, on {both}.")
        if np.ptp(common["time"]) > HANDOVER:
            raise CannotAdd(
                f"The two overlap on {both}. Cut the track, or carry it on from a frame beyond it."
            )
        stretch = stretch.only(~is_common, Ending.CUT)
    return stretch


def _from_frame(track: Track, stretch: AddedSteps, placed: np.ndarray) -> AddedSteps:
    """All of a visit that fits the track. Of any other, only what leads away from this frame.

    Where the tracker took one person for another, a visit is the right one from some frame on.
    """
    frame, frames, kept = placed["frame"][0], stretch.steps["frame"], track.kept["frame"]
    if not any(len(common_frames(stretch.steps, p.kept)) for p in track.kept_parts):
        return stretch
    earlier, later = kept[kept < frame], kept[kept > frame]
    is_free = frames >= frame if len(earlier) else frames <= frame
    if len(earlier) and len(later):
        is_free &= frames < later[0]
    if not is_free.any():
        return AddedSteps(Addition.Kind.BOX, placed, Ending.HAND, Ending.HAND)
    return stretch.only(is_free, Ending.HAND)


def _require_alike(track: Track, video: int, kind: str) -> None:
    if video != track.video_id:
        raise CannotAdd("That is in other footage. A track lies within one video.")
    if kind and track.kind not in ("", kind):
        raise CannotAdd(f"That is a {kind}, and the track is of a {track.kind}.")


def _add(user: Member, track: Track, stretch: AddedSteps, **details: object) -> None:
    fields = stretch._asdict() | {"steps": stretch.steps.tobytes()}
    author = {"author_id": user.pk, "author_name": user.get_username()}
    track.additions.create(revision=track.video.revision, **author, **fields)
    settle(track, "addition")
    frames = stretch.steps["frame"][[0, -1]].tolist()
    track.log(user, "changed", added=stretch.kind, frames=frames, **details)
    prepare_soon(track)
