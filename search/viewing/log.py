"""Adds what a member has played to the viewing log. Saying the same again changes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from indexing.cases import audit
from indexing.footage.frames import load_survey
from indexing.models import Video
from indexing.spans import joined_spans
from search.coverage.extents import footage_spans
from search.filters.ranges import intersect, length
from search.models import Viewing

SLOWEST, FASTEST = 0.25, 16
_ROUNDING = 0.002  # seconds, by which a container may move a frame's time
_OVERRUN = 1.0  # seconds, by which a browser may take a video to be longer
_WINDOWS, _SLACK = 2, 5  # one video may play in two windows; and seconds


class ImpossibleViewing(ValueError):
    """The message is for the user."""


class Played(NamedTuple):
    """When the first and the last frame that were on screen begin, in seconds."""

    start: float
    end: float
    speed: float  # negative is backwards


def record_viewing(
    user: User, video: Video, played: Iterable[Played], revision: int | None = None
) -> None:
    """`revision` is the video's when it was played, which may have been corrected since."""
    revision = video.revision if revision is None else revision
    times = _frame_times(video, revision)
    by_speed = defaultdict(list)
    for each in played:
        by_speed[round(each.speed, 2)].append(_frames_of(each, times))
    with transaction.atomic():
        if not Video.objects.filter(pk=video.pk).exists():
            return  # it has just been deleted, and its log with it
        own = {(row.stored_speed, row.revision): row for row in video.viewings.filter(member=user)}
        opened = next((row.opened for row in own.values()), None) or _first_opened(user, video)
        grown = []
        for speed, frames in by_speed.items():
            new = Viewing(video=video, member=user, stored_speed=speed, revision=revision)
            row = own.setdefault((speed, revision), new)
            if (joined := joined_spans(row.frames + frames)) != row.frames:
                row.frames, row.stored_times = joined, times[joined].round(6).tolist()
                row.username, row.opened = user.get_username(), opened
                grown.append(row)
        if grown:
            _check_time_taken(video, list(own.values()), opened)
            for row in grown:
                row.save()
            audit.record_video(user, "played", video, once=True)


def _frame_times(video: Video, revision: int) -> np.ndarray:
    """When each frame began in that revision, and then when the last one ended."""
    if video.is_stills:
        raise ImpossibleViewing("Stills are not played.")
    if revision > video.revision:
        raise ImpossibleViewing(f"{video} has no revision {revision}.")
    survey = load_survey(video)
    times = np.append(survey.times, survey.duration)
    return video.conversion_since(revision).earlier_times(np.arange(len(times)), times)


def _frames_of(played: Played, times: np.ndarray) -> list[int]:
    if not SLOWEST <= abs(played.speed) <= FASTEST:
        raise ImpossibleViewing(f"Footage plays at {SLOWEST} to {FASTEST} times its speed.")
    if not 0 <= played.start <= played.end <= times[-1] + _OVERRUN:
        raise ImpossibleViewing(f"A stretch must run forwards, within 0 to {times[-1]:g} s.")
    first, end = times[:-1].searchsorted(np.add(played[:2], _ROUNDING), "right").tolist()
    return [first - 1, end]


def _first_opened(user: User, video: Video) -> datetime:
    """Nothing plays without the request that the audit log notes."""
    looks = video.case.log.filter(action="viewed", time__gte=video.added, subject=video.name)
    own = looks.filter(username=user.get_username(), details__video=video.pk)
    return own.order_by("time").values_list("time", flat=True).first() or timezone.now()


def _check_time_taken(video: Video, rows: Sequence[Viewing], opened: datetime) -> None:
    """All of a member's viewing must fit in the time since they first opened the video."""
    footage, last_frame = footage_spans(video), video.slowest_interval or 0
    needed = sum(
        max(length(intersect(row.spans, footage)) - last_frame * len(row.frames), 0)
        / max(abs(row.speed), 0.01)
        for row in rows
    )
    passed = max((timezone.now() - opened).total_seconds(), 0)
    if needed > _WINDOWS * passed + _SLACK:
        raise ImpossibleViewing(
            f"Playing that takes {needed:.0f} s, but you first opened {video} {passed:.0f} s ago."
        )
