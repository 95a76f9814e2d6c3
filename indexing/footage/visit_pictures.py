"""Cached crops of visits' views."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from indexing.footage.frames import frame_pixels
from indexing.media.crops import VIEW_MARGIN, encode_crop
from indexing.media.errors import UnreadableMedia
from indexing.models import Video, Visit
from indexing.storage import cached, locked

_LOCKS = 64


def view_crop(visit: Visit, number: int) -> Path:
    """Raises IndexError if it has no such view."""
    video, wanted = visit.video, visit.views[number]
    if number and not view_path(video, wanted).exists():
        # A page asks for all the further views at once. In order, no frame is decoded twice.
        earlier = [view for view in visit.views[1:] if view["frame"] <= wanted["frame"]]
        with locked(f"visit-crops-{visit.pk % _LOCKS}"):
            for view in sorted(earlier, key=lambda view: view["frame"]):
                with suppress(UnreadableMedia):  # its own request will say so
                    view_picture(video, view)
    return view_picture(video, wanted)


def view_picture(video: Video, view: dict[str, Any]) -> Path:
    frame, box = view["frame"], view["box"]
    return cached(
        view_path(video, view), lambda: encode_crop(frame_pixels(video, frame), box, VIEW_MARGIN)
    )


def keep_picture(video: Video, view: dict[str, Any], jpeg: bytes) -> None:
    cached(view_path(video, view), lambda: jpeg)


def view_path(video: Video, view: dict[str, Any]) -> Path:
    name = "-".join(map(str, ["view", view["frame"], *view["box"]]))
    return video.cache_folder / f"{name}.jpg"
