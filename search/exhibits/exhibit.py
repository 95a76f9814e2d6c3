"""An exhibit while it is being written, with its record of what was done to every picture."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from indexing.cases.services import OWN_CASE_PREFIX
from indexing.footage.frames import load_survey
from indexing.media.pictures import encode_picture
from indexing.media.viewing import is_copied
from indexing.models import Case, Still, Video
from search.exhibits.archive import Archive
from search.exhibits.progress import ExportProgress
from search.exhibits.stretches import Stretch
from search.models import Export
from search.wording import count

PICTURE_COST = 4  # against that of a frame of a clip
MARKED = "Marked with a line round the subject"
ENCODED = "Encoded as H.264, with loss, and without sound or metadata"
TRANSFORMATION_COLUMNS = [
    *("file", "start_seconds", "source", "source_sha256", "first_frame", "last_frame"),
    "transformations",
]


@dataclass
class Exhibit:
    export: Export
    archive: Archive
    scratch: Path
    progress: ExportProgress
    transformations: list[dict[str, Any]] = field(default_factory=list)

    def name(self, username: str) -> str:
        """A user's name as the exhibit may give it."""
        return username if self.export.names else ""

    def case_name(self, case: Case) -> str:
        """A case that was opened for a member's loose footage is named after them."""
        is_named_after = case.is_default and case.name.startswith(OWN_CASE_PREFIX)
        return (
            f"{OWN_CASE_PREFIX}a member" if is_named_after and not self.export.names else case.name
        )

    def add_picture(
        self, name: str, pixels: np.ndarray, stretch: Stretch, frame: int, *steps: str
    ) -> None:
        self.archive.add(name, encode_picture(pixels, "png"))
        self.record(name, stretch, range(frame, frame + 1), *steps, "Saved as PNG, without loss")
        self.progress.advance(PICTURE_COST)

    def add_clip(self, name: str, stretch: Stretch) -> None:
        """The subject is marked in the clips of an exhibit that has a film."""

        def mark(frame: int, pixels: np.ndarray) -> np.ndarray:
            self.progress.advance()
            return stretch.mark(frame, pixels)

        frames, is_marked, clip = stretch.item.frames, self.export.film, self.scratch / "clip.mp4"
        stretch.renderer.write_clip(clip, mark if is_marked else None)
        with clip.open("rb") as file:
            self.archive.add_file(name, file)
        clip.unlink()
        if is_marked or self.export.redact or not is_copied(load_survey(stretch.video), frames):
            fitted = "Shrunk if over 1920 pixels a side"
            self.record(name, stretch, frames, *[MARKED] * is_marked, fitted, ENCODED)
        else:
            copied = "Its packets were copied unchanged, without the sound"
            self.record_origin(name, stretch.origin, frames, [copied])
        self.progress.advance(0 if is_marked else len(frames))

    def record(
        self, name: str, stretch: Stretch, frames: range, *steps: str, start: float | None = None
    ) -> None:
        """`start` is where these frames lie in the file, if it holds others too."""
        every = [*decoding_steps(stretch.video), *_redaction_steps(stretch), *steps]
        self.record_origin(name, stretch.origin, frames, every, start)

    def record_origin(
        self,
        name: str,
        origin: Video | Still,
        frames: range,
        steps: list[str],
        start: float | None = None,
    ) -> None:
        row = [name, start, origin.name, origin.sha256, frames[0], frames[-1], ". ".join(steps)]
        self.transformations.append(dict(zip(TRANSFORMATION_COLUMNS, row, strict=True)))


def decoding_steps(video: Video) -> list[str]:
    if video.is_stills:
        return ["Decoded to 8-bit RGB, and turned upright if the file asks"]
    display, aspect, rate = load_survey(video).display, video.stated_aspect, video.stated_frame_rate
    steps = [
        f"Decoded to 8-bit RGB at {display.width} by {display.height} square pixels",
        "Deinterlaced if interlaced",
        display.is_turned and "Turned or flipped as the file asks",
        aspect and f"Reshaped to {aspect:g} to 1, as set by a person",
        rate and f"Timed at {rate:g} frames a second, as set by a person",
    ]
    return [str(step) for step in steps if step]


def _redaction_steps(stretch: Stretch) -> list[str]:
    if not stretch.plan:
        return []
    summary = stretch.plan.summary()
    return [
        f"Redacted, with {count(summary['hidden'], 'figure')} hidden, {summary['revealed']} "
        f"revealed and {summary['drawn']} covered by hand in frames {stretch.item.first_frame} "
        f"to {stretch.item.last_frame}"
    ]
