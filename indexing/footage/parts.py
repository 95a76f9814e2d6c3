"""Gives a source of its own to each further recording that a worker finds in a file."""

import hashlib
from dataclasses import asdict
from typing import Any

from indexing.cases import audit
from indexing.footage.library import start_indexing
from indexing.media.parts import Part
from indexing.models import Still, TimeSource, Video

_INHERITED = ("folder", "camera", "correction", "searchable", "added_by_id", "archive_sha256")


def add_video_part(holder: Video | Still, part: Part) -> None:
    fields = {"kind": Video.Kind.VIDEO, "size": holder.size, "part": asdict(part)}
    _add(holder, part.label or "animation", holder.sha256, part.after, fields)


def add_pages(still: Still, pages: list[int], label: str) -> None:
    """They are not put among their folder's stills, whose numbers follow the names of files."""
    listing = hashlib.sha256(f"{still.sha256}  {still.name}\n".encode()).hexdigest()
    if video := _add(still, label, listing, 0, {"kind": Video.Kind.STILLS, "size": still.size}):
        Still.objects.bulk_create(
            Still(
                video=video,
                frame=frame,
                page=page,
                name=f"{still.name} (picture {page + 1})",
                sha256=still.sha256,
                size=still.size,
                sidecar=still.sidecar,
            )
            for frame, page in enumerate(pages)
        )


def _add(
    holder: Video | Still, label: str, sha256: str, after: float, fields: dict[str, Any]
) -> Video | None:
    """The source, if it is new. Call it in a transaction."""
    # As it is now: it may have been edited since the worker began.
    found_in = Video.objects.get(pk=holder.video_id if isinstance(holder, Still) else holder.pk)
    parent = found_in.parent or found_in
    fields |= {name: getattr(found_in, name) for name in _INHERITED}
    fields |= {"label": label, "sidecar": holder.sidecar}
    if found_in.time_source == TimeSource.USER:
        own_time = holder.recorded_in_file if isinstance(holder, Still) else None
        typed = found_in.recorder_time(after - found_in.file_part.after, own_time)
        fields |= {"recorded": typed, "time_typed": True}
    name = holder.name if isinstance(holder, Still) else holder.file_name
    video, is_new = found_in.case.videos.get_or_create(
        name=f"{name} ({label})", sha256=sha256, defaults=fields
    )
    Video.objects.filter(pk=video.pk).update(parent=parent)
    count = parent.parts.count()
    Video.objects.filter(pk=parent.pk, part_count__lt=count).update(part_count=count)
    if not is_new:
        return None
    audit.record_video(None, "added", video, found_in=found_in.pk)
    for forest in {each.profile: each for each in found_in.forests.order_by("pk")}.values():
        rate = None if found_in.is_stills else forest.samples_per_second
        start_indexing(video, forest.profile, rate, forest.settings)
    return video
