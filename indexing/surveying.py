"""Surveys a video as its users say it should be read, and notes the outcome on it."""

from typing import TYPE_CHECKING

from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from indexing.storage import sha256_of

if TYPE_CHECKING:
    from indexing.media.survey import Survey

SURVEYED_FIELDS = (
    *("width", "height", "frame_count", "duration", "survey_sha256", "missing", "warnings"),
    *("assumed_frame_rate", "assumed_square_pixels", "doubtful_shape"),
)


def require_original(video: Video) -> None:
    """A quick look. Only `verify` reads every byte."""
    if not video.original.is_file() or video.original.stat().st_size != video.size:
        raise UnreadableMedia(
            f"The server's copy of {video} is missing or damaged. Add the same file again."
        )


def survey_as_stated(video: Video) -> "Survey":
    from indexing.media.survey import survey_video

    return survey_video(
        video.original, frame_rate=video.stated_frame_rate, aspect=video.stated_aspect
    )


def keep_survey(video: Video, survey: "Survey") -> None:
    """Write the frame table and set SURVEYED_FIELDS, which the caller saves."""
    survey.save(video.survey_path)
    video.survey_sha256 = sha256_of(video.survey_path)
    video.width, video.height = survey.width, survey.height
    video.frame_count, video.duration = survey.frame_count, survey.duration
    video.missing, video.warnings = survey.missing, list(survey.warnings)
    video.assumed_frame_rate = survey.assumed_frame_rate
    video.assumed_square_pixels = survey.assumed_square_pixels
    video.doubtful_shape = survey.has_doubtful_shape
