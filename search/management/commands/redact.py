"""`redact`: a video file again, with everyone obscured but one."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from indexing.atomic_write import atomic_write
from indexing.boxes import Box, parse_box
from indexing.media.survey import Survey
from indexing.networks import sessions
from indexing.networks.store import DETECTOR, ModelsUnavailable
from search.management.video_command import VideoCommand
from search.redaction.plans import Basis, Plan

_NOBODY = "Nobody was found in the box, so everyone is obscured."
_UNDECIDED = (
    "The box could be round more than one person, so everyone is obscured. Choose a frame in "
    "which the subject is clear of others."
)
_UNSURE = "The subject is hard to follow on frames {}. Check who is shown before and after."


class Command(VideoCommand):
    help = "Write a video again as an MP4 without sound, with every person obscured but one."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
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

    def write_file(self, video: Path, survey: Survey, out: Path, options: dict[str, Any]) -> str:
        try:
            frame, box = options["frame"], parse_box(options["keep"])
        except ValueError as error:
            raise CommandError(f"--keep: {error}") from error
        _check_place(survey, frame, box)
        try:
            plan = _redact(video, survey, frame, box, out.resolve())
        except ModelsUnavailable as error:
            raise CommandError(str(error)) from error
        people = (each for each in plan.people if each.is_subject and each.basis is Basis.PERSON)
        if not (subject := next(people, None)):
            self.warn(_UNDECIDED if plan.is_undecided else _NOBODY)
            return f"Wrote {out}."
        if subject.unsure:
            spans = (f"{a} to {b}" if a < b else str(a) for a, b in subject.unsure)
            self.warn(_UNSURE.format(", ".join(spans)))
        first, last = subject.boxes[[0, -1], 0]
        return f"Wrote {out}. The subject is shown on frames {first:.0f} to {last:.0f}."


def _check_place(survey: Survey, frame: int, box: Box) -> None:
    if not 0 <= frame < survey.frame_count:
        raise CommandError(f"--frame: the video has frames 0 to {survey.frame_count - 1}.")
    x, y, width, height = box
    if x >= survey.width or y >= survey.height or x + width <= 0 or y + height <= 0:
        size = f"{survey.width} by {survey.height}"
        raise CommandError(f"--keep: the box lies outside the picture, which is {size}.")


def _redact(video: Path, survey: Survey, frame: int, box: Box, out: Path) -> Plan:
    # Only now, so that bad input is refused before the kernels load. Another core opens the
    # detector meanwhile. If that fails, so does its first use.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(sessions.session, DETECTOR)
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
