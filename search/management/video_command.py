"""The base of commands that read a video file and write another file."""

import os
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from indexing.media.errors import UnreadableMedia
from indexing.media.survey import Survey, survey_video


class VideoCommand(BaseCommand):
    """It uses no database."""

    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("video", type=Path, metavar="VIDEO")
        parser.add_argument("--out", type=Path, metavar="FILE", required=True)

    def handle(self, *args: Any, video: Path, out: Path, **options: Any) -> None:
        try:
            _check_files(video, out, *(each for each in options.values() if isinstance(each, Path)))
            survey = survey_video(video.resolve())
            for warning in survey.warnings:
                self.warn(warning)
            self.stdout.write(self.write_file(video.resolve(), survey, out, options))
        except UnreadableMedia as error:
            raise CommandError(f"{video}: {error}") from error
        except OSError as error:
            raise CommandError(f"{error.filename or out}: {error.strerror}.") from error
        except KeyboardInterrupt:
            raise CommandError("Stopped. Nothing was written.", returncode=130) from None

    def write_file(self, video: Path, survey: Survey, out: Path, options: dict[str, Any]) -> str:
        """Gives a sentence on what was written."""
        raise NotImplementedError

    def warn(self, warning: str) -> None:
        self.stderr.write(f"Warning: {warning}")


def _check_files(video: Path, out: Path, *others: Path) -> None:
    """Before the work, which may be long. `others` are read too."""
    for source in (video, *others):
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
