"""What members do to a track. The API and the admin both come here."""

from functools import partial

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Max, Min
from django.shortcuts import get_object_or_404
from django.utils import timezone
from rest_framework import status
from rest_framework.exceptions import APIException, ValidationError

from indexing.cases import audit
from indexing.footage.index_folders import remove_folders
from indexing.jobs.cancellation import retry_job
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
    track = _locked(track)
    cut = track.cuts.filter(author=user.pk).first() or Cut(track=track, author_id=user.pk)
    if not (changes := audit.changes_to(cut, limits)):
        return
    for name, frame in limits.items():
        setattr(cut, name, frame)
    cut.author_name, cut.created = user.get_username(), timezone.now()
    cut.save()
    track.cuts.filter(first_frame=None, last_frame=None).delete()
    if not _apply_cuts(track):
        first, last = track.whole["frame"][[0, -1]]
        message = f"That would leave nothing of the track, which has frames {first} to {last}."
        raise ValidationError({name: [message] for name in changes})
    track.log(user, "changed", **changes)


@transaction.atomic
def remove_cut(user: Member, track: Track, pk: int) -> None:
    """Overrule one member's cut. The log says whose it was."""
    track = _locked(track)
    cut = get_object_or_404(track.cuts, pk=pk)
    changes = audit.changes_to(cut, {"first_frame": None, "last_frame": None})
    cut.delete()
    _apply_cuts(track)
    track.log(user, "changed", cut_by=cut.author_name, **changes)


def _locked(track: Track) -> Track:
    return require_done(get_object_or_404(Track.objects.select_for_update(), pk=track.pk))


def _apply_cuts(track: Track) -> bool:
    """Keep what no member has cut off. Says whether anything is left."""
    limits = track.cuts.aggregate(first_frame=Max("first_frame"), last_frame=Min("last_frame"))
    track.first_frame, track.last_frame = limits.values()
    if is_left := len(track.kept) > 0:
        Track.objects.filter(pk=track.pk).update(**limits, **track.summary())
    return is_left


@transaction.atomic
def retry_track(user: Member, track: Track, given: GivenDetections | None) -> bool:
    """Says whether it had stopped. `given` replaces any detections that it had."""
    details = {"detections": track.detections_sha256} if given else {}
    if retried := retry_job(user, track, **details):
        keep_detections(track, given)
    return retried


@transaction.atomic
def delete_track(user: Member, track: Track) -> None:
    """Searches that were made from it keep their views."""
    for search in SearchJob.objects.filter(track=track):
        if not all(track.keeps(view["frame"]) for view in search.views):
            SearchJob.objects.filter(pk=search.pk).update(views_cut_off=True)
    track.log(user, "deleted")
    transaction.on_commit(partial(remove_folders, track.cache_folder))
    track.delete()
