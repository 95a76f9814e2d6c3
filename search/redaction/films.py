"""A stretch of video as frames or as a new MP4, obscured if there is a plan."""

from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from indexing.media.encoding import Mp4Writer
from indexing.media.frames import decode_frames
from indexing.media.survey import Survey
from indexing.media.viewing import frame_lengths
from search.redaction.obscuring import obscured
from search.redaction.plans import Plan


def shown_frames(
    path: Path, survey: Survey, frames: range, plan: Plan | None
) -> Generator[tuple[int, np.ndarray], None, None]:
    """Every frame's number and pixels. One that is lost is black."""
    with closing(decode_frames(path, survey, frames)) as run:
        for decoded in run:
            if decoded.picture is None:
                yield decoded.frame, np.zeros((survey.height, survey.width, 3), np.uint8)
            else:
                pixels = survey.display.pixels(decoded.picture)
                yield decoded.frame, obscured(pixels, plan, decoded.frame) if plan else pixels


def write_film(
    pictures: Iterable[np.ndarray],
    survey: Survey,
    frames: range,
    size: tuple[int, int],
    target: Path,
) -> None:
    """One picture for each of `frames`. Nothing else of the original goes in but their timing."""
    with Mp4Writer(target, *size) as writer:
        for pixels, seconds in zip(pictures, frame_lengths(survey, frames), strict=True):
            writer.add(pixels, seconds)
