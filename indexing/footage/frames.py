"""The pixels of any frame of any source, and cached pictures of them."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture, opened_picture, read_picture, upright_pixels
from indexing.models import Still, Video
from indexing.spans import joined_spans
from indexing.storage import cached

if TYPE_CHECKING:
    from indexing.media.survey import Survey

THUMBNAIL_SIDE = 480


class NoSuchFrame(LookupError):
    """The message is for the user."""


def require_survey(video: Video) -> int:
    """The number of frames, which is known once a worker has looked at the footage."""
    if video.frame_count is None:
        raise UnreadableMedia(video.forest.error or f"{video} is still waiting to be read.")
    return video.frame_count


def require_frame(video: Video, frame: int) -> None:
    count = require_survey(video)
    if not 0 <= frame < count:
        raise NoSuchFrame(f"{video} has frames 0 to {count - 1}.")


def load_survey(video: Video) -> "Survey":
    require_survey(video)
    try:
        return _load_survey(video.survey_path, video.survey_path.stat().st_mtime_ns)
    except FileNotFoundError:
        raise UnreadableMedia(f"The frame table of {video} is missing. Index it again.") from None


@lru_cache(maxsize=16)
def _load_survey(path: Path, _version: int) -> "Survey":
    from indexing.media.survey import Survey

    return Survey.load(path)


def timing_of(video: Video, frames: range) -> dict[str, list[Any]]:
    """What a player needs to find its way: these frames' times and key frames, and all gaps."""
    survey = load_survey(video)
    keys = survey.key_frames[slice(*survey.key_frames.searchsorted([frames.start, frames.stop]))]
    gaps = joined_spans([*video.pauses, *video.missing])
    return {
        "times": survey.times[frames.start : frames.stop].round(6).tolist(),
        "key_frames": keys.tolist(),
        "gaps": [gap for gap in gaps if gap[0] < survey.times[-1]],
    }


def frame_pixels(video: Video, frame: int) -> np.ndarray:
    """The very pixels that were indexed under this frame number."""
    from indexing.media.video import read_frame

    require_frame(video, frame)
    if video.is_stills:
        return still_pixels(video.stills.get(frame=frame))
    return read_frame(video.original, load_survey(video), frame)


def still_pixels(still: Still) -> np.ndarray:
    pixels = read_picture(still.original, still.page)
    if still.width and pixels.shape[:2] != (still.height, still.width):
        # An earlier version indexed a RAW file's thumbnail, and boxes were drawn on that.
        with opened_picture(still.original) as image:
            return upright_pixels(image)
    return pixels


def thumbnail(video: Video) -> Path:
    def draw() -> bytes:
        count = require_survey(video)
        # Recordings often open on a blank frame, and any frame may be damaged.
        for frame in (count // 10, count // 2, count - 1):
            with suppress(UnreadableMedia):
                return encode_picture(frame_pixels(video, frame), "jpeg", THUMBNAIL_SIDE)
        return encode_picture(frame_pixels(video, 0), "jpeg", THUMBNAIL_SIDE)

    return cached(thumbnail_path(video), draw)


def thumbnail_path(video: Video) -> Path:
    return video.cache_folder / "thumbnail.jpg"


def survey_for_viewing(video: Video, encoded: bool) -> "Survey":
    """With `encoded`, every piece is a new encoding, which plays through any damage."""
    survey = load_survey(video)
    return replace(survey, playback="encode") if encoded else survey
