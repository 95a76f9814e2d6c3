"""Drawing, changing and deleting zones, and which footage each one is on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from indexing.cases.cameras import spellings
from indexing.cases.holds import require_no_hold
from indexing.footage.frames import NoSuchFrame, require_frame
from indexing.jobs.reserve import using_reserve
from indexing.models import Video, VideoQuerySet
from indexing.outlines import is_flat
from indexing.spelling import name_key
from search.filters.scope import FilterError
from search.models import Zone, picture_size

MOST_CORNERS = 50
SAME_SHAPE = 0.03  # by which the ratios of two pictures' sides may differ

Points = Sequence[Sequence[float]]


def same_camera(video: Video) -> VideoQuerySet:
    """Footage with no camera name is a camera of its own."""
    videos = Video.objects.filter(case=video.case_id)
    if not video.camera:
        return videos.filter(pk=video.pk)
    return videos.filter(camera__in=spellings(videos, [video.camera]))


def is_same_shape(first: Sequence[int], second: Sequence[int]) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= SAME_SHAPE


@transaction.atomic
def create_zone(user: User, name: str, video: Video, frame: int, points: Points) -> Zone:
    zone = Zone(name=name, created_by=user, **_drawing(video, frame, points))
    _check_name(zone)
    zone.save()
    zone.log(user, "added", name=name, **_as_logged(zone))
    return zone


@transaction.atomic
def edit_zone(
    user: User,
    zone: Zone,
    name: str | None = None,
    video: Video | None = None,
    frame: int | None = None,
    points: Points | None = None,
) -> Zone:
    """Rename it, or redraw it on any footage of its camera. Raises Zone.DoesNotExist."""
    old, new = (Zone.objects.select_related("video__case").get(pk=zone.pk) for _ in range(2))
    if name is not None and name != old.name:
        new.name = name
        _check_name(new)
    if points is not None:
        video = video or old.video
        if not same_camera(old.video).filter(pk=video.pk).exists():
            raise FilterError("video", f"{video} is not from this zone's camera.")
        frame = (old.frame if video == old.video else 0) if frame is None else frame
        for field, value in _drawing(video, frame, points).items():
            setattr(new, field, value)
    before, after = ({"name": each.name, **_as_logged(each)} for each in (old, new))
    if changes := {key: [before[key], after[key]] for key in after if before[key] != after[key]}:
        new.save()
        new.log(user, "changed", **changes)
    return new


@using_reserve
@transaction.atomic
def delete_zone(user: User | None, zone: Zone) -> None:
    require_no_hold([zone.video.case_id])
    if Zone.objects.filter(pk=zone.pk).delete()[0]:  # unless a colleague was quicker
        zone.log(user, "deleted", name=zone.name, **_as_logged(zone))


def heir_of(zone: Zone) -> Video | None:
    """The footage that would show it if its own were deleted: of the same shape, if any is."""
    others = same_camera(zone.video).exclude(pk=zone.video_id).order_by("pk")

    def unfitness(video: Video) -> tuple[bool, bool]:
        size = (video.width, video.height) if video.width and video.height else None
        return size is None, size is None or not is_same_shape(size, zone.size)

    return min(others.only("width", "height"), key=unfitness, default=None)


def pass_zones_on(user: User | None, video: Video) -> None:
    """The video is about to be deleted. Its zones last as long as their camera has footage."""
    for zone in video.zones.all():
        if heir := heir_of(zone):
            Zone.objects.filter(pk=zone.pk).update(video=heir, frame=0)
        else:
            delete_zone(user, zone)


def _drawing(video: Video, frame: int, points: Points) -> dict[str, Any]:
    try:
        require_frame(video, frame)
    except NoSuchFrame as error:
        raise FilterError("frame", str(error)) from error
    if not (size := picture_size(video, frame)):
        raise FilterError("frame", "That picture has not been read.")
    corners = np.array(points, float)
    if not ((corners >= 0) & (corners <= size)).all():
        message = "Every point must lie in the picture, which is {} by {}."
        raise FilterError("points", message.format(*size))
    if is_flat(corners):
        message = "A line needs two different ends, and an area three corners not in a row."
        raise FilterError("points", message)
    if video.is_stills and len(corners) == 2:
        raise FilterError("points", "Nobody can be seen to cross a line in a still. Draw an area.")
    return {"video": video, "frame": frame, "shares": (corners / size).tolist()}


def _check_name(zone: Zone) -> None:
    others = Zone.objects.filter(video__in=same_camera(zone.video)).exclude(pk=zone.pk)
    if name_key(zone.name) in map(name_key, others.values_list("name", flat=True)):
        raise FilterError("name", f"This camera already has a zone called “{zone.name}”.")


def _as_logged(zone: Zone) -> dict[str, Any]:
    """Enough to draw it again."""
    points = " ".join(f"{x:g},{y:g}" for x, y in zone.points.tolist())
    return {"source": zone.video.name, "frame": zone.frame, "points": points}
