"""Cached pictures of queries and sightings. Those of a video lie in its folder, and go with it."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from django.conf import settings

from indexing.boxes import Box
from indexing.footage.frames import frame_pixels, load_survey
from indexing.footage.index_folders import remove_folders
from indexing.media.crops import crop_window, encode_crop, surroundings
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture, read_picture
from indexing.models import Video
from indexing.storage import cached, locked
from search.engine.heat_maps import render_heat_map
from search.models import SearchJob, Sighting

Picture = Literal["crop", "picture", "heat_map"]  # those that a sighting has

QUERY_DELETED = "The video that this query was drawn on has been deleted."
CROP_MARGIN = 0.15  # of the box's longer side, so that a sighting is seen in its setting
CROP_LOCKS = 64
PICTURES_AHEAD = 24  # hits whose whole frame is kept with the crop, so that they open at once
EXAMPLE_MARGIN = 1.0


def query_pixels(search: SearchJob) -> np.ndarray:
    if search.image_sha256:
        return read_picture(search.image_path)
    if search.video is None or search.frame is None:
        raise UnreadableMedia(QUERY_DELETED)
    return frame_pixels(search.video, search.frame)


def query_image(search: SearchJob) -> Path:
    path = _query_folder(search) / f"query-{search.pk}.png"
    return cached(path, lambda: encode_picture(query_pixels(search), "png"))


def query_crop(search: SearchJob) -> Path:
    path = _query_folder(search) / f"query-{search.pk}.jpg"
    return cached(path, lambda: encode_crop(query_pixels(search), search.box, margin=0))


def view_crop(search: SearchJob, view: Mapping[str, Any]) -> Path:
    """One of `search.views`, which are all of the query's video."""
    path = _query_folder(search) / f"query-{search.pk}-{view['frame']}.jpg"
    video = cast(Video, search.video)
    return cached(path, lambda: encode_crop(*example_picture(video, view["frame"], view["box"]), 0))


def example_picture(video: Video, frame: int, box: Sequence[float]) -> tuple[np.ndarray, Box]:
    """The very pixels that a search learns from, and where the box lies in them."""
    path = _example_path(video, frame, box)
    if video.width and video.height and path.exists():
        return read_picture(path), crop_window((video.height, video.width), box, EXAMPLE_MARGIN)[1]
    return surroundings(frame_pixels(video, frame), box, EXAMPLE_MARGIN)


def keep_example(video: Video, frame: int, box: Sequence[float], pixels: np.ndarray) -> None:
    """While a video's frame is at hand, so that `example_picture` need not seek to it."""
    picture, _place = surroundings(pixels, box, EXAMPLE_MARGIN)
    cached(_example_path(video, frame, box), lambda: encode_picture(picture, "png"))


def _example_path(video: Video, frame: int, box: Sequence[float]) -> Path:
    name = "-".join(map(str, ["example", frame, *box]))
    return video.cache_folder / f"{name}.png"


def _query_folder(search: SearchJob) -> Path:
    if search.video:
        return search.video.cache_folder
    return settings.DATA_DIR / "cache" / "queries" / search.image_sha256


def remove_query_pictures(search: SearchJob) -> None:
    """Once it is deleted. An uploaded picture goes with the last search that uses it."""
    for path in _query_folder(search).glob(f"query-{search.pk}*"):
        path.unlink(missing_ok=True)
    uses = SearchJob.objects.filter(image_sha256=search.image_sha256)
    if search.image_sha256 and not uses.exists():
        search.image_path.unlink(missing_ok=True)
        remove_folders(_query_folder(search))


def sighting_crop(sighting: Sighting) -> Path:
    if sighting.video.is_stills or _crop_path(sighting).exists():
        return _cached_crop(sighting)
    # Decoding must start at a key frame, and a page asks for all of a search's crops. So cut the
    # others that lie on the way, while their requests wait instead of decoding the same frames.
    video = sighting.video
    key_frames = load_survey(video).key_frames
    start = int(key_frames[key_frames <= sighting.frame][-1])
    on_the_way = video.sightings.filter(
        search=sighting.search_id, frame__gte=start, frame__lt=sighting.frame
    )
    with locked(f"crops-{hash((video.pk, start)) % CROP_LOCKS}"):
        for other in on_the_way.defer("support").order_by("frame"):
            with suppress(UnreadableMedia):  # its own request will say so
                _cached_crop(other)
        return _cached_crop(sighting)


def crop_aspect(box: Sequence[float], width: int | None, height: int | None) -> float:
    """The shape of a sighting's crop, so that a page can make room before it is cut."""
    if not width or not height:
        return 1.0
    (rows, columns), _place = crop_window((height, width), box, CROP_MARGIN)
    return round(len(range(width)[columns]) / len(range(height)[rows]), 3)


def _crop_path(sighting: Sighting) -> Path:
    # Named by content, so the same query with other dates decodes nothing again.
    name = "-".join(map(str, ["crop", sighting.frame, *sighting.box]))
    return sighting.video.cache_folder / f"{name}.jpg"


def _cached_crop(sighting: Sighting) -> Path:
    def cut() -> bytes:
        pixels = _frame(sighting)
        if sighting.rank < PICTURES_AHEAD and not sighting.video.is_stills:
            _cached_picture(sighting, lambda: pixels)
            keep_example(sighting.video, sighting.frame, sighting.box, pixels)
        return encode_crop(pixels, sighting.box, CROP_MARGIN)

    return cached(_crop_path(sighting), cut)


def sighting_picture(sighting: Sighting) -> Path:
    return _cached_picture(sighting, lambda: _frame(sighting))


def _cached_picture(sighting: Sighting, pixels: Callable[[], np.ndarray]) -> Path:
    path = sighting.video.cache_folder / f"frame-{sighting.frame}.jpg"
    return cached(path, lambda: encode_picture(pixels(), "jpeg"))


def sighting_heat_map(sighting: Sighting) -> Path:
    def render() -> bytes:
        pixels = read_picture(sighting_picture(sighting))  # far quicker than seeking in a video
        return encode_picture(render_heat_map(pixels, sighting.voting_patches), "jpeg")

    votes = hashlib.sha256(sighting.support).hexdigest()[:16]
    return cached(sighting.video.cache_folder / f"heat-{sighting.frame}-{votes}.jpg", render)


def _frame(sighting: Sighting) -> np.ndarray:
    return frame_pixels(sighting.video, sighting.frame)
