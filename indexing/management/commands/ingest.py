"""`ingest`: add footage from disk, and return when it is searchable."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction
from tqdm import tqdm

from indexing.cases import services
from indexing.engine.profiles import SETTINGS
from indexing.footage.folders import Walk
from indexing.footage.intake import Intake, cause_of
from indexing.footage.library import Details, check_camera, check_rate, take_settings
from indexing.footage.settling import DEFAULT_SETTLE_SECONDS, check_settle
from indexing.footage.visits import progress_of
from indexing.footage.watching import FolderWatcher
from indexing.jobs.foreground import Stopped
from indexing.jobs.recovery import free_abandoned
from indexing.management.arguments import add_profile_and_json, argument
from indexing.management.ingest_report import report
from indexing.models import Case, Video
from indexing.pipeline.foreground import forgive_attempts, index_videos, index_visits, read_clocks
from indexing.storage import printable, remove_abandoned_copies
from indexing.times.parsing import check_zone, parse_moment

BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


class Command(BaseCommand):
    help = "Add videos, pictures and folders of them, and index them."
    requires_system_checks = []
    _called_from_command_line: bool

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("paths", nargs="*", default=[], type=Path, metavar="PATH")
        what.add_argument(
            "--watch",
            type=Path,
            metavar="FOLDER",
            help="take in what arrives there until stopped, with each sub-folder as a camera",
        )
        parser.add_argument(
            "--settle",
            type=argument(lambda text: check_settle(float(text))),
            default=DEFAULT_SETTLE_SECONDS,
            metavar="SECONDS",
            help="for how long a watched file must not have changed",
        )
        parser.add_argument(
            "--case", type=argument(services.check_case_name), metavar="NAME", help="opened if new"
        )
        parser.add_argument(
            "--time-zone", type=argument(check_zone), metavar="ZONE", help="of a new case"
        )
        parser.add_argument("--camera", default="", type=argument(check_camera), metavar="NAME")
        parser.add_argument("--recorded", metavar="TIME", help="time of the first frame")
        parser.add_argument(
            "--per-second",
            type=argument(lambda text: check_rate(float(text))),
            metavar="RATE",
            help="frames sampled each second (0: every frame)",
        )
        for name, setting in SETTINGS.items():
            parser.add_argument(f"--{name}", type=setting.kind, metavar="N", help=setting.meaning)
        parser.add_argument(
            "--no-visits",
            action="store_true",
            help="leave clocks, people and vehicles to the workers, or to a later run",
        )
        add_profile_and_json(parser)

    def handle(self, *args: Any, paths: list[Path], watch: Path | None, **options: Any) -> None:
        if watch and not watch.is_dir():
            raise CommandError(f"--watch: {printable(str(watch))} is not a folder.")
        if watch and options["recorded"]:
            raise CommandError("--recorded would give every file that arrives the same time.")
        walk = Walk()
        for path in paths:
            walk.add(path)
        try:
            details = _details(options, has_footage=bool(watch or walk.sources))
        except ValueError as error:
            raise CommandError(str(error)) from error
        remove_abandoned_copies()
        try:
            if watch:
                signal.signal(signal.SIGTERM, signal.default_int_handler)
                with suppress(KeyboardInterrupt):
                    self._watch(FolderWatcher(watch, details, options["settle"]), options)
            else:
                self._ingest(walk, details, options)
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Run it again to finish.", returncode=130) from None
        except Stopped as error:
            for path, why in walk.unreadable.items():
                self.stderr.write(f"{printable(str(path))}: error: {why}")
            raise CommandError(f"{error} Nothing is lost: run it again to finish.") from None

    def _ingest(self, walk: Walk, details: Details, options: dict[str, Any]) -> None:
        intake = Intake(skipped=walk.skipped, errors=walk.unreadable)
        for source in tqdm(walk.sources, "Copying", unit="source", disable=None, leave=False):
            try:
                intake.take(source, details)
            except OSError as error:
                intake.errors[source.path] = cause_of(error)
        self._index(intake.added, options["no_visits"])
        errors = report(self, intake, details.profile, options["json"])
        if not intake.added and not errors:
            self.stderr.write("No videos or pictures were found.", self.style.WARNING)
        if intake.added and details.case and not options["json"]:
            self.stdout.write(_who_sees(details.case))
        if errors:
            raise CommandError(f"{errors} file(s) could not be indexed.")

    def _watch(self, watcher: FolderWatcher, options: dict[str, Any]) -> None:
        members = services.member_names(watcher.case)
        place = f"{printable(str(watcher.folder))} for the case “{watcher.case}” ({members})"
        self.stderr.write(f"Watching {place}. Ctrl-C stops it.", str)
        intake = watcher.unfinished(with_visits=not options["no_visits"])
        while True:
            arrived = Intake()
            if intake != arrived:
                # What arrives meanwhile is queued at once, for any server's workers to begin on.
                self._index(intake.added, options["no_visits"], partial(watcher.look, arrived))
                report(self, intake, options["profile"], options["json"])
            time.sleep(watcher.seconds_to_next_look)
            watcher.look(arrived)
            intake = arrived

    def _index(
        self,
        added: dict[int, tuple[Path, bool]],
        no_visits: bool,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """Puts the parts that are found in their files among the `added`."""
        ids = list(added)
        earlier = set(Video.objects.filter(parent__in=ids).values_list("pk", flat=True))
        free_abandoned()
        forgive_attempts(ids)
        fork = self._called_from_command_line
        with _progress_bar("Indexing", ids, lambda video: video.forest.progress, meanwhile) as show:
            index_videos(ids, show, fork=fork)
        for part in Video.objects.filter(parent__in=ids):
            path = added[part.parent_id or 0][0]
            is_beside = part.file_name == path.name
            path = path.with_name(part.name) if is_beside else path / part.name
            added[part.pk] = path, part.pk not in earlier
        ids = list(added)
        if not no_visits:
            read_clocks(ids, fork=fork)
            title = "Finding people and vehicles"
            with _progress_bar(
                title, ids, lambda video: progress_of(video).progress, meanwhile
            ) as show:
                index_visits(ids, show, fork=fork)


@contextmanager
def _progress_bar(
    title: str, ids: list[int], progress: Callable[[Video], float], meanwhile: Callable[[], None]
) -> Iterator[Callable[[], None]]:
    """Gives the function that brings it up to date."""
    with tqdm(desc=title, total=1, bar_format=BAR, disable=None, leave=False) as bar:

        def show() -> None:
            meanwhile()
            if not bar.disable:
                videos = Video.objects.filter(pk__in=ids).with_forests()
                done = sum(video.size * progress(video) for video in videos)
                bar.update(done / max(sum(video.size for video in videos), 1) - bar.n)

        yield show


@transaction.atomic
def _details(options: dict[str, Any], has_footage: bool) -> Details:
    """Raises ValueError for a bad option. Then, or with nothing to add, it opens no case."""
    case = _case(options["case"], options["time_zone"])
    recorded = options["recorded"]
    details = Details(
        case=case,
        settings=take_settings(options, options["profile"]),
        camera=options["camera"],
        recorded=None if recorded is None else parse_moment(recorded, case.zone),
        profile=options["profile"],
        samples_per_second=options["per_second"],
    )
    transaction.set_rollback(not has_footage)
    return details


def _case(name: str | None, time_zone: str | None) -> Case:
    if name is None:
        case = services.default_case(None, time_zone or "")
    else:
        case = services.case_for_ingest(name, time_zone or "")
    if time_zone not in (None, case.time_zone):
        raise ValueError(f"The case “{case}” is in {case.time_zone}. Change that on its page.")
    return case


def _who_sees(case: Case) -> str:
    if case.from_shell and not case.members.exists():
        return f"Added to the case “{case}”, which the first superuser will join."
    return f"Added to the case “{case}”, with these members: {services.member_names(case)}."
