"""Changing what people have said about a source: its camera, its time, whether it is searched."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from indexing.cases import audit
from indexing.models import Video
from indexing.times.corrections import correction_under


@transaction.atomic
def edit_video(user: User | None, video: Video, **fields: Any) -> None:
    """Set any of `camera`, `recorded` and `searchable`."""
    if changes := _set_fields(video, fields):
        is_time = changes.keys() & {"recorded", "correction"}
        audit.record_video(user, "corrected" if is_time else "changed", video, **changes)


def note_arrival(user: User | None, video: Video, is_new: bool, **details: Any) -> None:
    """Take the `camera` and `recorded` that were given when a source was added."""
    told = {name: value for name, value in details.items() if value}
    if is_new:
        _set_fields(video, told)
        audit.record_video(user, "added", video, **told)
    else:
        edit_video(user, video, **told)


def _set_fields(video: Video, fields: dict[str, Any]) -> dict[str, list[Any]]:
    """Returns the old and the new value of each field that changed."""
    if "camera" in fields:
        fields = {**fields, "correction": correction_under(fields["camera"], video)}
    changes = audit.changes_to(video, fields)
    for name in changes:
        setattr(video, name, fields[name])
    if "recorded" in changes:
        video.time_typed = video.recorded != video.recorded_in_file
    written = [*changes, "time_typed"] if "recorded" in changes else list(changes)
    video.save(update_fields=written)  # a worker may be writing the others
    return changes
