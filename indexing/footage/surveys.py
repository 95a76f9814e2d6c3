"""Surveys a video as its users say it should be read, and notes the outcome on it."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from indexing.footage.frames import load_survey
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from indexing.storage import has_hash, sha256_of

if TYPE_CHECKING:
    from indexing.media.survey import Survey

SURVEYED_FIELDS = (
    *("width", "height", "frame_count", "duration", "survey_sha256", "missing", "warnings"),
    *("assumed_frame_rate", "assumed_square_pixels", "doubtful_shape"),
    *("pauses", "slowest_interval", "unread_seconds"),
)


def require_original(video: Video, *, hashed: bool = False) -> None:
    """A quick look, unless it is to be `hashed`."""
    is_there = video.original.is_file() and video.original.stat().st_size == video.size
    if not is_there or (hashed and not has_hash(video.original, video.sha256)):
        raise UnreadableMedia(
            f"The server's copy of {video} is missing or damaged. Add the same file again."
        )


def survey_as_stated(video: Video) -> "Survey":
    from indexing.media.survey import survey_video

    rate, aspect = video.stated_frame_rate, video.stated_aspect
    read = partial(survey_video, video.original, video.file_part, frame_rate=rate, aspect=aspect)
    survey = read()
    # An earlier version may have numbered frames that mending would leave out.
    if survey.part != video.file_part and not keeps_frames(video, survey):
        return read(mend=False)
    return survey


def keeps_frames(video: Video, survey: "Survey") -> bool:
    """Whether each frame that the video is known to have has the same number in the survey."""
    try:
        old = load_survey(video)
    except UnreadableMedia:
        return survey.frame_count >= (video.frame_count or 0)
    before, now = (each.packets["checksum"][each.packet_of_frame] for each in (old, survey))
    return np.array_equal(before, now[: len(before)])


def has_other_form(video: Video, survey: "Survey") -> bool:
    """Whether it was surveyed before with other times, or at another size."""
    is_resized = video.width and (video.width, video.height) != (survey.width, survey.height)
    return bool(is_resized) or has_other_times(video, survey)


def has_other_times(video: Video, survey: "Survey") -> bool:
    """Whether it was surveyed before with other times, as another version may have read it."""
    if video.frame_count is None:
        return False
    if (video.frame_count, video.duration) != (survey.frame_count, survey.duration):
        return True
    try:
        return not np.array_equal(load_survey(video).times, survey.times)
    except UnreadableMedia:
        return False


def keep_survey(video: Video, survey: "Survey") -> None:
    """Write the frame table and set SURVEYED_FIELDS, which the caller saves."""
    survey.save(video.survey_path)
    video.survey_sha256 = sha256_of(video.survey_path)
    video.width, video.height = survey.width, survey.height
    video.frame_count, video.duration = survey.frame_count, survey.duration
    video.missing, video.warnings = survey.missing, list(survey.warnings)
    video.pauses, video.slowest_interval = survey.pacing
    video.unread_seconds = survey.unread_seconds
    video.assumed_frame_rate = survey.assumed_frame_rate
    video.assumed_square_pixels = survey.assumed_square_pixels
    video.doubtful_shape = survey.has_doubtful_shape
