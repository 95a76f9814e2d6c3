"""`redact`: a video file again, with everyone obscured but one. It uses no database."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from indexing.atomic_write import atomic_write
from indexing.boxes import Box, parse_box
from indexing.media.survey import Survey, survey_video
from indexing.networks.store import ModelsUnavailable
from search.management.files import check_files, reporting_errors
from search.redaction.plans import Basis, Plan


class Command(BaseCommand):
    help = "Write a video again as an MP4 without sound, with every person obscured but one."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("video", type=Path, metavar="VIDEO")
        parser.add_argument(
            "--frame",
            type=int,
            metavar="N",
            required=True,
            help="a frame, counted from 0, that shows the person to keep",
        )
        parser.add_argument(
            "--keep", metavar="X,Y,W,H", required=True, help="their box on that frame"
        )
        parser.add_argument("--out", type=Path, metavar="FILE", required=True)

    def handle(
        self, *args: Any, video: Path, frame: int, keep: str, out: Path, **options: Any
    ) -> None:
        try:
            box = parse_box(keep)
        except ValueError as error:
            raise CommandError(f"--keep: {error}") from error
        with reporting_errors(video, out):
            check_files(video, out)
            survey = survey_video(video.resolve())
            _check_place(survey, frame, box)
            try:
                plan = _redact(video.resolve(), survey, frame, box, out.resolve())
            except ModelsUnavailable as error:
                raise CommandError(str(error)) from error
        for warning in survey.warnings:
            self.stderr.write(f"Warning: {warning}")
        if any(each.is_subject and each.basis is Basis.PERSON for each in plan.people):
            first, last = plan.subject[[0, -1], 0]
            self.stdout.write(
                f"Wrote {out}. The subject is shown on frames {first:.0f} to {last:.0f}."
            )
        else:
            self.stderr.write("Warning: Nobody was found in the box, so everyone is obscured.")
            self.stdout.write(f"Wrote {out}.")


def _check_place(survey: Survey, frame: int, box: Box) -> None:
    if not 0 <= frame < survey.frame_count:
        raise CommandError(f"--frame: the video has frames 0 to {survey.frame_count - 1}.")
    x, y, width, height = box
    if x >= survey.width or y >= survey.height or x + width <= 0 or y + height <= 0:
        size = f"{survey.width} by {survey.height}"
        raise CommandError(f"--keep: the box lies outside the picture, which is {size}.")


def _redact(video: Path, survey: Survey, frame: int, box: Box, out: Path) -> Plan:
    # Only now, so that bad input is refused before the kernels load.
    from search.redaction.films import shown_frames, write_film
    from search.redaction.planning import plan_stretch
    from search.redaction.subject import Kept

    frames, kept = range(survey.frame_count), Kept.on_one_frame(frame, box)
    with tqdm(desc="Finding people", total=100, unit="%", disable=None, leave=False) as bar:

        def report(share: float) -> None:
            bar.update(int(100 * share) - bar.n)

        plan = plan_stretch(video, survey, frames, kept, report)
    pictures = (pixels for _frame, pixels in shown_frames(video, survey, frames, plan))
    shown = tqdm(pictures, "Obscuring", len(frames), unit="frame", disable=None, leave=False)
    with atomic_write(out) as partial:
        write_film(shown, survey, frames, plan.size, partial)
    return plan
