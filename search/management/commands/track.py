"""`track`: everyone's track through a video file, as MOTChallenge text."""

from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from indexing.atomic_write import atomic_write
from indexing.media.survey import Survey
from indexing.tracking.mot_format import MOST_BYTES, BadDetections, read_detections, track_lines
from search.management.video_command import VideoCommand


class Command(VideoCommand):
    help = "Track everyone in a video file, and write the tracks as MOTChallenge text."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--detections",
            type=Path,
            metavar="FILE",
            help="MOTChallenge text from a person detector, to use in place of our own",
        )
        parser.add_argument(
            "--no-forest",
            action="store_true",
            help="ignore appearance, to see what the forest adds",
        )

    def write_file(self, video: Path, survey: Survey, out: Path, options: dict[str, Any]) -> str:
        given = options["detections"] and _read(options["detections"], survey)
        # Only now, so that bad input is refused before the kernels load.
        from indexing.tracking.chunks import TrackerInput
        from indexing.tracking.following import CannotFollow, track_everyone
        from indexing.tracking.parameters import TrackerParameters

        footage = TrackerInput(video, survey, given)
        total = survey.frame_count
        with tqdm(desc="Tracking", total=total, unit="frame", disable=None, leave=False) as bar:
            try:
                everyone = track_everyone(
                    footage,
                    TrackerParameters(use_forest=not options["no_forest"]),
                    lambda run: bar.update(len(run)),
                )
            except CannotFollow as error:
                raise CommandError(str(error)) from error
        columns = ((each.frames, each.boxes, each.confidences) for each in everyone.tracks)
        with atomic_write(out.resolve()) as partial, partial.open("w") as text:
            text.writelines(track_lines(columns))
        for warning in _camera_warnings(survey, everyone.untracked):
            self.warn(warning)
        count = len(everyone.tracks)
        return f"Wrote {count} track{'s' * (count != 1)} to {out}."


def _read(detections: Path, survey: Survey) -> dict[int, np.ndarray]:
    try:
        with detections.open("rb") as file:
            return read_detections(file.read(MOST_BYTES + 1), survey.frame_count)
    except BadDetections as error:
        raise CommandError(f"{detections}: {error}") from error


def _camera_warnings(survey: Survey, untracked: list[range]) -> list[str]:
    if not untracked:
        return []
    named = ["from {:.1f} to {:.1f} s".format(*survey.span(frames)) for frames in untracked]
    return [
        f"Nobody was tracked {', '.join(named)}, where the camera moves or the picture changes "
        "too much. Install the models with “houghsite fetch_models”, or give --detections, to "
        "track people there."
    ]
