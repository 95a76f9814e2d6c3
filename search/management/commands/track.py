"""`track`: everyone's track through a video file, as MOTChallenge text. It uses no database."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from indexing.atomic_write import atomic_write
from indexing.media.survey import Survey, survey_video
from indexing.tracking.mot_format import MOST_BYTES, BadDetections, read_detections, track_lines
from search.management.files import check_files, reporting_errors


class Command(BaseCommand):
    help = "Track everyone in a video file, and write the tracks as MOTChallenge text."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("video", type=Path, metavar="VIDEO")
        parser.add_argument(
            "--detections",
            type=Path,
            metavar="FILE",
            help="MOTChallenge text from a person detector, to use in place of our own",
        )
        parser.add_argument("--out", type=Path, metavar="FILE", required=True)
        parser.add_argument(
            "--no-forest",
            action="store_true",
            help="ignore appearance, to see what the forest adds",
        )

    def handle(
        self, *args: Any, video: Path, detections: Path | None, out: Path, **options: Any
    ) -> None:
        with reporting_errors(video, out):
            check_files(video, out, detections)
            try:
                self._track(video.resolve(), detections, out.resolve(), not options["no_forest"])
            except BadDetections as error:
                raise CommandError(f"{detections}: {error}") from error

    def _track(self, video: Path, detections: Path | None, out: Path, use_forest: bool) -> None:
        survey, given = survey_video(video), None
        if detections:
            with detections.open("rb") as file:
                given = read_detections(file.read(MOST_BYTES + 1), survey.frame_count)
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
                    TrackerParameters(use_forest=use_forest),
                    lambda run: bar.update(len(run)),
                )
            except CannotFollow as error:
                raise CommandError(str(error)) from error
        columns = ((each.frames, each.boxes, each.confidences) for each in everyone.tracks)
        with atomic_write(out) as partial, partial.open("w") as text:
            text.writelines(track_lines(columns))
        for warning in [*survey.warnings, *_camera_warnings(survey, everyone.untracked)]:
            self.stderr.write(f"Warning: {warning}")
        count = len(everyone.tracks)
        self.stdout.write(f"Wrote {count} track{'s' * (count != 1)} to {out}.")


def _camera_warnings(survey: Survey, untracked: list[range]) -> list[str]:
    if not untracked:
        return []
    named = ["from {:.1f} to {:.1f} s".format(*survey.span(frames)) for frames in untracked]
    return [
        f"Nobody was tracked {', '.join(named)}, where the camera moves or the picture changes "
        "too much. Install the models with “houghsite fetch_models”, or give --detections, to "
        "track people there."
    ]
