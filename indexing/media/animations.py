"""Animated WebP, PNG and AVIF pictures, which are read as videos, by Pillow."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import av
import numpy as np

from indexing.media import multipart
from indexing.media.errors import UnreadableMedia
from indexing.media.file_types import is_animation
from indexing.media.limits import MAX_FRAMES, MAX_VIDEO_PIXELS, check_size
from indexing.media.parts import mapped
from indexing.media.pictures import opened_picture, upright_pixels

_MOST_SLIDES = 200
_SHORTEST_MILLISECONDS = 10  # browsers take this or less to mean no time at all,
_USUAL_SECONDS = 0.1  # and show the frame for this long


def is_slide_show(path: Path, frame_count: int) -> bool:
    """A short animation, GIF or multipart stream, whose frames may be far apart in truth."""
    if frame_count > _MOST_SLIDES:
        return False
    with mapped(path) as data:
        is_multipart = multipart.first_frame_position(data[: multipart.SEARCHED_BYTES])
        return bool(is_multipart) or data[:3] == b"GIF" or is_animation(lambda size: data[:size])


def stated_frame_count(path: Path) -> int:
    with opened_picture(path) as image:
        count = getattr(image, "n_frames", 1)
    if count > MAX_FRAMES:
        raise UnreadableMedia(f"The video is longer than the limit of {MAX_FRAMES:,} frames.")
    return count


def animation_frames(path: Path, first: int = 0) -> Iterator[tuple[av.VideoFrame, float]]:
    """Each frame from `first` on, with the seconds that it lasts. Damage to a later one ends it."""
    number = 0
    try:
        with opened_picture(path) as image:
            check_size(*image.size, MAX_VIDEO_PIXELS)
            for number in count(first):
                if number >= getattr(image, "n_frames", 1):
                    return
                image.seek(number)
                pixels = np.ascontiguousarray(upright_pixels(image))
                stated = image.info.get("duration") or 0
                seconds = stated / 1000 if stated > _SHORTEST_MILLISECONDS else _USUAL_SECONDS
                yield av.VideoFrame.from_ndarray(pixels, format="rgb24"), seconds
    except UnreadableMedia:
        if number == 0:
            raise
