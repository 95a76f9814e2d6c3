"""`experiments`: repeat the four experiments of Henderson and Izquierdo (2016)."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from indexing.boxes import Box, parse_box
from indexing.management.arguments import argument
from indexing.media.errors import UnreadableMedia
from search.engine.query_check import QueryError, check_query
from search.evaluation.experiments import write_report
from search.evaluation.images import demo_street, own_street


class Command(BaseCommand):
    help = "Repeat the paper's four experiments with both profiles, and write figures and a table."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, nargs="?", default=Path("experiments"))
        parser.add_argument("--video", type=Path, help="for the fourth, in place of the demo's")
        parser.add_argument("--frame", type=int, default=0, help="on which the box is drawn")
        parser.add_argument("--box", type=argument(parse_box), metavar="X,Y,W,H")

    def handle(
        self, *args: Any, folder: Path, video: Path | None, frame: int, box: Box | None, **_: Any
    ) -> None:
        if (video is None) != (box is None):
            raise CommandError("--video and --box go together: the box is round the logo.")
        try:
            street = own_street(video, frame, box) if video and box else demo_street()
            check_query(*street.query)
            for line in write_report(folder, street):
                self.stdout.write(line)
        except (IndexError, OSError, QueryError, UnreadableMedia) as error:
            raise CommandError(str(error)) from error
        self.stdout.write(f"\nThe table and the heat maps are in {folder}.")
