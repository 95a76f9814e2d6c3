"""Reduced copies of large stills. A search looks at dozens, and an original is slow to decode."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from indexing.engine.grid import halve
from indexing.footage.frames import still_pixels
from indexing.footage.index_folders import remove_folders
from indexing.media.pictures import encode_picture, read_picture
from indexing.models import Still, Video
from indexing.storage import cached

_LARGE = 1_000_000  # pixels
_MAX_PIXELS = 2_500_000  # of a preview


def keep_preview(still: Still, pixels: np.ndarray) -> None:
    """While its pixels are at hand, so that the first search need not wait."""
    if _is_large(still):
        _cached_preview(still, lambda: pixels)


def preview_pixels(video: Video, frame: int) -> np.ndarray:
    """A small still is its own preview."""
    still = video.stills.get(frame=frame)
    if not _is_large(still):
        return still_pixels(still)
    path = _cached_preview(still, lambda: still_pixels(still))
    if not Video.objects.filter(storage_key=video.storage_key).exists():
        remove_folders(video.cache_folder)  # deleted meanwhile
    return read_picture(path)


def _is_large(still: Still) -> bool:
    return (still.width or 0) * (still.height or 0) > _LARGE


def _cached_preview(still: Still, pixels: Callable[[], np.ndarray]) -> Path:
    path = still.video.cache_folder / f"preview-{still.frame}.jpg"
    return cached(path, lambda: encode_picture(_reduced(pixels()), "jpeg"))


def _reduced(pixels: np.ndarray) -> np.ndarray:
    """By halves, which is several times as fast as by any other factor."""
    while pixels.shape[0] * pixels.shape[1] > _MAX_PIXELS:
        pixels = halve(pixels)
    return pixels
