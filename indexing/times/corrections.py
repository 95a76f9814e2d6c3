"""Puts recorders' clocks right. The recorder's time is kept, and nothing is indexed again."""

from datetime import UTC, datetime

from django.contrib.auth.models import User
from django.db import transaction

from indexing.cases import audit
from indexing.models import Case, Video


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
    """Correct all of a camera's footage in this case, and whatever arrives from it later."""
    seconds = clock_error(shown, actual)
    case = Case.objects.select_for_update().get(pk=case.pk)
    count = case.videos.filter(camera=camera).update(correction=seconds)
    if not count and camera not in case.camera_corrections:
        raise ValueError(f"This case has no footage from a camera called “{camera}”.")
    change = [case.camera_corrections.pop(camera, 0), seconds]
    if seconds:
        case.camera_corrections[camera] = seconds
    case.save(update_fields=["camera_corrections"])
    details = {"shown": shown, "actual": actual, "correction": change, "videos": count}
    audit.record(user, "corrected", case, f"camera {camera}", **details)


def correction_under(camera: str, video: Video) -> float:
    """A video that is given to another camera takes on its correction, unless it has its own."""
    known = Case.objects.get(pk=video.case_id).camera_corrections
    is_own = video.correction != known.get(video.camera, 0)
    return video.correction if is_own else known.get(camera, 0)
