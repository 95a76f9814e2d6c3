"""`track`: everyone's track through a video file, as MOTChallenge text. It uses no database."""

import os
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from indexing.atomic_write import atomic_write
from indexing.media.errors import UnreadableMedia
from indexing.media.survey import Survey, survey_video
from indexing.tracking.mot_format import MOST_BYTES, BadDetections, read_detections, track_lines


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
        try:
            _check_files(video, detections, out)
            self._track(video.resolve(), detections, out.resolve(), not options["no_forest"])
        except UnreadableMedia as error:
            raise CommandError(f"{video}: {error}") from error
        except BadDetections as error:
            raise CommandError(f"{detections}: {error}") from error
        except OSError as error:
            raise CommandError(f"{error.filename or out}: {error.strerror}.") from error
        except KeyboardInterrupt:
            raise CommandError("Stopped. Nothing was written.", returncode=130) from None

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


def _check_files(video: Path, detections: Path | None, out: Path) -> None:
    """Before the work, which may be long."""
    for source in filter(None, (video, detections)):
        source.stat()
        if out.exists() and out.samefile(source):
            raise CommandError(f"--out would replace {source}. Name another file.")
    if not video.is_file():
        raise CommandError(f"{video} is not a video file.")
    if out.exists() and not out.is_file():
        raise CommandError(f"--out must name an ordinary file, and {out} is not one.")
    folder = next(each for each in out.resolve().parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise CommandError(f"--out: {folder} is not a folder that you can write to.")


def _camera_warnings(survey: Survey, untracked: list[range]) -> list[str]:
    if not untracked:
        return []
    named = ["from {:.1f} to {:.1f} s".format(*survey.span(frames)) for frames in untracked]
    return [
        f"Nobody was tracked {', '.join(named)}, where the camera moves or the picture changes "
        "too much. Install the models with “houghsite fetch_models”, or give --detections, to "
        "track people there."
    ]
