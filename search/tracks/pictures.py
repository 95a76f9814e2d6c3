"""Cached crops of a track's steps."""

import re
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np
from django_q.tasks import async_task

from indexing.footage.frames import frame_pixels
from indexing.footage.index_folders import remove_folders
from indexing.media.crops import encode_crop
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from indexing.storage import cached, locked
from search.models import Track
from search.pictures import CROP_LOCKS, keep_example
from search.tracks.views import best_step, query_views, strip

CROP_MARGIN = 0.08  # of the person's height
BOX_NAME = re.compile(r"(-?[0-9]{1,5})-(-?[0-9]{1,5})-([0-9]{1,5})-([0-9]{1,5})")


def track_crop(track: Track) -> Path:
    if len(track.kept):
        return step_crop(track, best_step(track))
    return _cached_crop(track, track.cache_folder / "start.jpg", track.frame, track.box)


def step_crop(track: Track, step: np.void) -> Path:
    steps = strip(track)
    if not _path(track, step).exists() and step["frame"] in steps["frame"]:
        # A page asks for the whole strip at once. In order, no frame is decoded twice.
        for earlier in steps[steps["frame"] <= step["frame"]]:
            with _crop_lock(track), suppress(UnreadableMedia):  # its own request will say so
                _cached_step(track, earlier)
    return _cached_step(track, step)


def former_crop(track: Track, frame: int, name: str) -> bytes | None:
    """The box of this `box_name`, which a page may ask for after its stretch was undone."""
    if not (sides := BOX_NAME.fullmatch(name)) or frame >= (track.video.frame_count or 0):
        return None
    box = [float(side) for side in sides.groups()]
    return encode_crop(frame_pixels(track.video, frame), box, CROP_MARGIN)


def prepare_soon(track: Track) -> None:
    """Nothing is lost with the message, since a picture's own request makes it too."""
    async_task(f"{__name__}.prepare_pictures", track.pk, cluster=track.queue)


def prepare_pictures(pk: object) -> None:
    """They take a pass through the video, during which the track can be watched."""
    done = Track.objects.select_related("video").filter(pk=str(pk), status=Track.Status.DONE)
    if not (track := done.first()):
        return
    with suppress(OSError):  # a picture's own request will say what is wrong
        _cut_all(track)
    if not Video.objects.filter(storage_key=track.video.storage_key).exists():
        remove_folders(track.video.cache_folder)  # deleted or corrected meanwhile
    elif not done.exists():
        remove_folders(track.cache_folder)


def _cut_all(track: Track) -> None:
    """Its crops, and the views that a search for the person learns from, in one pass."""
    views = {view["frame"]: view["box"] for view in query_views(track)}
    steps = {int(step["frame"]): step for step in (*strip(track), best_step(track))}
    for frame in sorted({*steps, *views}):
        with suppress(UnreadableMedia):  # its own request will say so
            if frame in steps:
                with _crop_lock(track):
                    _cached_step(track, steps[frame])
            if frame in views:
                keep_example(track.video, frame, views[frame], frame_pixels(track.video, frame))


def _crop_lock(track: Track) -> AbstractContextManager[object]:
    return locked(f"track-crops-{track.pk.int % CROP_LOCKS}")


def _cached_step(track: Track, step: np.void) -> Path:
    return _cached_crop(track, _path(track, step), int(step["frame"]), step["box"].tolist())


def _cached_crop(track: Track, path: Path, frame: int, box: list[float]) -> Path:
    return cached(path, lambda: encode_crop(frame_pixels(track.video, frame), box, CROP_MARGIN))


def _path(track: Track, step: np.void) -> Path:
    return track.cache_folder / f"{step['frame']}-{box_name(step)}.jpg"


def box_name(step: np.void) -> str:
    """A join can put another person on the same frame, so a crop goes by its box too."""
    return "-".join(f"{side:.0f}" for side in step["box"])
