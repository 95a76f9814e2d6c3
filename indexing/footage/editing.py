"""Changing what people have said about a source: its camera, its time, whether it is searched."""

from copy import copy
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from indexing.cases import audit, cameras
from indexing.models import TimeSource, Video
from indexing.times.corrections import hand_over


@transaction.atomic
def edit_video(user: User | None, video: Video, **fields: Any) -> None:
    """Set any of `camera`, `recorded` and `searchable`. The file's own time undoes a typed one."""
    if "camera" in fields:
        fields["camera"] = cameras.respell(video, fields["camera"])
    if "recorded" in fields:
        fields["time_typed"] = fields["recorded"] != video.recorded_in_file
    before = copy(video)
    _record(user, video, _set_fields(video, fields))
    _carry_to_parts(user, before, video)


def note_arrival(user: User | None, video: Video, is_new: bool, **details: Any) -> None:
    """Take the `camera` and `recorded` that were given when a source was added.

    One that was there already keeps its own, except that the shell may revise what it alone said.
    """
    if user and not is_new:
        return
    kept = () if is_new else audit.changed_by_members(video)
    told = {name: value for name, value in details.items() if value and name not in kept}
    if "camera" in told:
        told["camera"] = cameras.spelling_in(video.case, told["camera"])
    before = copy(video)
    changes = _set_fields(video, {**told, "time_typed": True} if "recorded" in told else told)
    if is_new:
        audit.record_video(user, "added", video, **told)
    else:
        _record(user, video, changes)
        _carry_to_parts(user, before, video)


def _carry_to_parts(user: User | None, before: Video, video: Video) -> None:
    """A file's further recordings follow it, except in what was set for one of them alone."""
    for part in video.parts.all() if video.part_count else ():
        fields: dict[str, Any] = {}
        if before.camera == part.camera != video.camera:
            fields["camera"] = video.camera
        if _time_of_part(before, part) == part.recorded != _time_of_part(video, part):
            fields["recorded"] = _time_of_part(video, part)
        if fields:
            edit_video(user, part, **fields)


def _time_of_part(video: Video, part: Video) -> datetime | None:
    if video.time_source != TimeSource.USER:
        return part.recorded_in_file
    return video.recorder_time(part.file_part.after, part.recorded_in_file)


def _set_fields(video: Video, fields: dict[str, Any]) -> dict[str, list[Any]]:
    """Returns the old and the new value of each field that changed."""
    if fields.get("camera", video.camera) != video.camera:
        fields = {**fields, "correction": hand_over(video, fields["camera"])}
    changes = audit.changes_to(video, fields)
    for name in changes:
        setattr(video, name, fields[name])
    video.save(update_fields=list(changes))  # a worker may be writing the others
    changes.pop("time_typed", None)
    return changes


def _record(user: User | None, video: Video, changes: dict[str, list[Any]]) -> None:
    if changes:
        is_time = changes.keys() & {"recorded", "correction"}
        audit.record_video(user, "corrected" if is_time else "changed", video, **changes)
