"""Stills and clips that a member saves from the player. Nobody in them is hidden."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from django.contrib.auth.models import User

from indexing.cases import audit
from indexing.footage.frames import load_survey, require_frame
from indexing.footage.surveys import require_original
from indexing.media import viewing
from indexing.media.frames import key_frame_for
from indexing.models import Video
from indexing.storage import sha256_of
from search.rendering.renderer import Renderer
from search.rendering.shots import whole_picture

LONGEST_SECONDS = 300
# Someone waits while a clip is encoded. This is 30 seconds of 1080p at 25 frames a second.
MOST_ENCODED_PIXELS = 750 * 1920 * 1080
_SMALLEST_COST = 320 * 240  # of a frame, however small it is
_LONGEST_STEM = 40  # letters, each of which may take four bytes


class BadClip(ValueError):
    """The message is for the user."""


@dataclass(frozen=True)
class Excerpt:
    video: Video
    frames: range
    is_clip: bool

    @classmethod
    def still(cls, video: Video, frame: int) -> "Excerpt":
        require_frame(video, frame)
        return cls(video, range(frame, frame + 1), is_clip=False)

    @classmethod
    def clip(cls, video: Video, first_frame: int, last_frame: int) -> "Excerpt":
        """It is widened to a key frame if the original's own packets can then be copied."""
        if video.is_stills:
            raise BadClip("A folder of stills has no clips.")
        for frame in (first_frame, last_frame):
            require_frame(video, frame)
        if last_frame < first_frame:
            raise BadClip("A clip cannot end before it starts.")
        require_original(video)
        survey = load_survey(video)
        if survey.times[last_frame] - survey.times[first_frame] > LONGEST_SECONDS:
            raise BadClip(f"A clip may last {LONGEST_SECONDS // 60} minutes at most.")
        most = MOST_ENCODED_PIXELS // max(survey.width * survey.height, _SMALLEST_COST)
        is_long = last_frame - first_frame >= most
        start = key_frame_for(survey, first_frame) if is_long else first_frame
        frames = viewing.widened_for_copying(survey, range(start, last_frame + 1))
        is_near = survey.times[first_frame] - survey.times[start] <= LONGEST_SECONDS
        if is_long and not (is_near and viewing.is_copied(survey, frames)):
            seconds = math.floor(survey.times[first_frame + most - 1] - survey.times[first_frame])
            raise BadClip(
                f"This clip must be encoded afresh, and so may last {seconds} seconds at most. "
                "Save it in parts."
            )
        return cls(video, frames, is_clip=True)

    def render(self) -> Path:
        renderer = Renderer(whole_picture(self.video, self.frames), redacted=False)
        return renderer.clip() if self.is_clip else renderer.lossless_picture()

    @property
    def file_name(self) -> str:
        """Its source and frames, so that it can be found there again."""
        stem = re.sub(r"[^\w.-]+", "_", self.video.name)[:_LONGEST_STEM].lstrip(".-")
        first, last = self.frames[0], self.frames[-1]
        return f"{stem}-frames-{first}-{last}.mp4" if self.is_clip else f"{stem}-frame-{first}.png"

    def record(self, user: User, file: Path) -> None:
        """With the file's hash, by which it can be recognised later."""
        frames = {"first_frame": self.frames[0], "last_frame": self.frames[-1]}
        details = {"file": self.file_name, **frames, "file_sha256": sha256_of(file)}
        audit.record_video(user, "saved", self.video, **details)
