"""Puts recorders' clocks right. The recorder's time is kept, and nothing is indexed again."""

from datetime import UTC, datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from indexing.cases import audit, cameras
from indexing.models import Case, Video
from indexing.spelling import name_key


def clock_error(shown: datetime | None, actual: datetime | None) -> float:
    """The seconds to add to a recorder's times. Neither time given means none."""
    if shown is None and actual is None:
        return 0
    if shown is None or actual is None:
        raise ValueError("Give both the time that the recorder showed and the real time.")
    # Within one zone, Python subtracts wall-clock times, which would lose a clock change.
    return (actual.astimezone(UTC) - shown.astimezone(UTC)).total_seconds()


@transaction.atomic
def correct_video(
    user: User, video: Video, shown: datetime | None, actual: datetime | None
) -> None:
    """Replaces any earlier correction, so saying the same thing twice changes nothing."""
    seconds = clock_error(shown, actual)
    if seconds and video.recorded is None:
        raise ValueError(f"{video} has no recording time to correct. Give it one first.")
    change = [video.correction, seconds]
    audit.record_video(user, "corrected", video, shown=shown, actual=actual, correction=change)
    video.correction = seconds
    video.save(update_fields=["correction"])


@transaction.atomic
def correct_camera(
    user: User, case: Case, camera: str, shown: datetime | None, actual: datetime | None
) -> None:
    """Correct all of a camera's footage in this case, and whatever arrives from it later.

    Removing its correction spares the videos that have a different one.
    """
    seconds = clock_error(shown, actual)
    case = Case.objects.select_for_update().get(pk=case.pk)
    camera = cameras.spelling_in(case, camera)
    videos = case.videos.filter(camera=camera)
    if not videos.exists() and camera not in case.standing_corrections:
        raise ValueError(f"This case has no footage from a camera called “{camera}”.")
    change = [case.camera_corrections.pop(camera, 0), seconds]
    if seconds:
        case.camera_corrections[camera] = seconds
    elif change[0]:
        videos = videos.filter(correction=change[0])
    count = videos.update(correction=seconds)
    case.save(update_fields=["camera_corrections"])
    details: dict[str, Any] = {"shown": shown, "actual": actual, "correction": change}
    audit.record(user, "corrected", case, f"camera {camera}", **details, videos=count)


def hand_over(video: Video, camera: str) -> float:
    """The correction that a video is to have under another camera's name.

    A name that is new to the case renames its camera, whose correction goes with it. A known
    camera has a clock of its own. Either way, a video keeps a correction that is not its camera's.
    """
    case = Case.objects.select_for_update().get(pk=video.case_id)
    known, others = case.camera_corrections, case.videos.exclude(pk=video.pk)
    before = known.get(video.camera, 0)
    is_respelt = name_key(camera) == name_key(video.camera)
    is_known = camera in known or others.filter(camera=camera).exists()
    if not camera:
        return video.correction
    if before and (is_respelt or not is_known):
        known[camera] = before
    if known.get(camera, 0) == before and not others.filter(camera=video.camera).exists():
        known.pop(video.camera, None)
    elif video.camera:
        known[video.camera] = before  # even 0, so that moving it back is not taken for a renaming
    case.save(update_fields=["camera_corrections"])
    return known.get(camera, 0) if video.correction == before else video.correction
