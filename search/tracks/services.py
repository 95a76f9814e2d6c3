"""What members do to a track. The API and the admin both come here."""

from functools import partial
from itertools import combinations

import numpy as np
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from rest_framework import status
from rest_framework.exceptions import APIException, ValidationError

from indexing.cases import audit
from indexing.cases.holds import require_no_hold
from indexing.footage.index_folders import remove_folders
from indexing.jobs.cancellation import retry_job
from indexing.jobs.reserve import using_reserve
from search.models import Cut, GivenDetections, SearchJob, Track

Member = User | AnonymousUser


class NotFollowed(APIException):
    status_code = status.HTTP_409_CONFLICT
    default_detail = "The track is not done."


def require_done(track: Track) -> Track:
    if track.status != Track.Status.DONE:
        raise NotFollowed
    return track


def keep_detections(track: Track, given: GivenDetections | None) -> dict[str, str]:
    """Gives what the log is to say of them."""
    if given is None:
        return {}
    given.save()
    track.save(update_fields=["detections_name", "detections_sha256"])
    return {"detections": track.detections_sha256}


@transaction.atomic
def cut_track(user: Member, track: Track, **limits: int | None) -> None:
    """Set the user's own `first_frame`, `last_frame` or both. None takes theirs back."""
    track = lock_track(track)
    own = list(track.cuts.filter(author=user.pk))
    latest = max((part.addition.pk for part in track.parts if part.addition), default=0)
    changes = {}
    for end, frame in limits.items():
        earlier = [cut for cut in own if _is_outer(track, cut, end)]
        if (old := getattr(earlier[-1], end) if earlier else None) == frame:
            continue
        changes[end] = [old, frame]
        track.cuts.filter(pk__in=[cut.pk for cut in earlier]).update(**{end: None})
        if frame is not None:
            made = {end: frame, "author_name": user.get_username(), "created": timezone.now()}
            track.cuts.update_or_create(author_id=user.pk, latest_addition=latest, defaults=made)
    if changes:
        track.cuts.filter(first_frame=None, last_frame=None).delete()
        settle(track, *changes)
        track.log(user, "changed", **changes)


@transaction.atomic
def remove_cut(user: Member, track: Track, pk: int) -> None:
    """Overrule one member's cut. The log says whose it was."""
    track = lock_track(track)
    cut = get_object_or_404(track.cuts, pk=pk)
    changes = audit.changes_to(cut, {"first_frame": None, "last_frame": None})
    cut.delete()
    settle(track, "cut")
    track.log(user, "changed", cut_by=cut.author_name, **changes)


def lock_track(track: Track) -> Track:
    return require_done(get_object_or_404(Track.objects.select_for_update(), pk=track.pk))


def settle(track: Track, *fields: str) -> None:
    """Save what its cuts and additions now leave. If that is no track, the fields are at fault."""
    track.forget_parts()
    if not len(track.kept):
        first, last = track.whole["frame"][[0, -1]]
        message = f"That would leave nothing of the track, which has frames {first} to {last}."
        raise ValidationError({name: [message] for name in fields})
    for one, other in combinations(track.kept_parts, 2):
        if len(frames := common_frames(one.kept, other.kept)):
            message = (
                f"That would give the track two boxes on frames {frames[0]} to {frames[-1]}. "
                "First undo what was added there."
            )
            raise ValidationError({name: [message] for name in fields})
    cuts = list(track.cuts.all())
    limits = {
        end: pick((getattr(cut, end) for cut in cuts if _is_outer(track, cut, end)), default=None)
        for end, pick in [("first_frame", max), ("last_frame", min)]
    }
    Track.objects.filter(pk=track.pk).update(**limits, **track.summary())


def common_frames(steps: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Those of `steps` that lie among `others`. None do if either fits in a gap of the other."""

    def among(frames: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        return frames[(bounds[0] <= frames) & (frames <= bounds[-1])]

    own = among(steps["frame"], others["frame"])
    return own if len(among(others["frame"], steps["frame"])) else own[:0]


def _is_outer(track: Track, cut: Cut, end: str) -> bool:
    """Whether the cut has this end, and the track has not since been carried on beyond it.

    If it has, the cut hides where the tracker went wrong, and moves for no later one.
    """
    if getattr(cut, end) is None:
        return False
    one_end = Cut(**{end: getattr(cut, end)})
    later = (p.whole for p in track.parts if p.addition and p.addition.pk > cut.latest_addition)
    return all(len(one_end.leaves(steps)) == len(steps) for steps in later)


@transaction.atomic
def retry_track(user: Member, track: Track, given: GivenDetections | None) -> bool:
    """Says whether it had stopped. `given` replaces any detections that it had."""
    details = {"detections": track.detections_sha256} if given else {}
    if retried := retry_job(user, track, **details):
        keep_detections(track, given)
    return retried


@using_reserve
@transaction.atomic
def delete_track(user: Member, track: Track) -> None:
    """Searches that were made from it keep their views."""
    require_no_hold([track.video.case_id])
    for search in SearchJob.objects.filter(track=track):
        if not all(track.keeps(view["frame"], view["box"]) for view in search.views):
            SearchJob.objects.filter(pk=search.pk).update(views_cut_off=True)
    track.log(user, "deleted")
    transaction.on_commit(partial(remove_folders, track.cache_folder))
    Track.objects.filter(pk=track.pk).delete()
