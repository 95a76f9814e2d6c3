"""`ingest`: add footage from disk, and return when it is searchable."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction
from tqdm import tqdm

from indexing.cases import services
from indexing.engine.profiles import SETTINGS
from indexing.footage.archives import NoFootage
from indexing.footage.folders import Walk
from indexing.footage.library import Details, Refused, check_camera, check_rate, take_settings
from indexing.footage.visits import progress_of
from indexing.jobs.cancellation import STOPPED
from indexing.jobs.foreground import Stopped
from indexing.jobs.recovery import free_abandoned
from indexing.management.arguments import add_profile_and_json, argument
from indexing.models import Case, Forest, IndexJob, Video
from indexing.networks import store
from indexing.pipeline.foreground import forgive_attempts, index_videos, index_visits, read_clocks
from indexing.storage import printable, remove_abandoned_copies
from indexing.times.parsing import check_zone, local_text, parse_moment
from indexing.times.picture_clock import clock_warnings

BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


class Command(BaseCommand):
    help = "Add videos, pictures and folders of them, and index them."
    requires_system_checks = []
    _called_from_command_line: bool

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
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

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        walk = Walk()
        for path in paths:
            walk.add(path)
        try:
            details = _details(options, has_footage=bool(walk.sources))
        except ValueError as error:
            raise CommandError(str(error)) from error
        remove_abandoned_copies()
        try:
            added = self._add(walk, details)
            self._index(added, options["no_visits"])
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Run it again to finish.", returncode=130) from None
        except Stopped as error:
            for path, why in walk.unreadable.items():
                self.stderr.write(f"{printable(str(path))}: error: {why}")
            raise CommandError(f"{error} Nothing is lost: run it again to finish.") from None

        videos = (
            Video.objects.filter(pk__in=added).with_forests().select_related("case").order_by("pk")
        )
        sources = [_describe(video, *added[video.pk], details.profile) for video in videos]
        errors = [{"path": printable(str(p)), "error": why} for p, why in walk.unreadable.items()]
        for video in videos:
            errors += _errors(video, added[video.pk][0], details.profile)
        skipped = [printable(str(path)) for path in walk.skipped]
        if options["json"]:
            self.stdout.write(
                json.dumps({"sources": sources, "skipped": skipped, "errors": errors})
            )
        self._report(sources, skipped, errors, quiet=options["json"])
        if (missing := store.missing()) and any(s["visits_error"] == missing for s in sources):
            self.stderr.write(f"warning: {missing}", self.style.WARNING)
        if sources and details.case and not options["json"]:
            self.stdout.write(_who_sees(details.case))
        if errors:
            raise CommandError(f"{len(errors)} file(s) could not be indexed.")

    def _add(self, walk: Walk, details: Details) -> dict[int, tuple[Path, bool]]:
        """Each video's id, with where it came from and whether it is new."""
        added: dict[int, tuple[Path, bool]] = {}
        for source in tqdm(walk.sources, "Copying", unit="source", disable=None, leave=False):
            try:
                arrival = source.add_all(details)
            except NoFootage:
                walk.skipped.append(source.path)
            except (OSError, Refused) as error:
                walk.unreadable[source.path] = getattr(error, "strerror", None) or str(error)
            else:
                walk.skipped += [source.path / name for name in arrival.skipped]
                for video, is_new in arrival.sources:
                    added.setdefault(video.pk, (_path_in(source.path, video), is_new))
        return added

    def _index(self, added: dict[int, tuple[Path, bool]], no_visits: bool) -> None:
        """Puts the parts that are found in their files among the `added`."""
        ids = list(added)
        earlier = set(Video.objects.filter(parent__in=ids).values_list("pk", flat=True))
        free_abandoned()
        forgive_attempts(ids)
        fork = self._called_from_command_line
        with _progress_bar("Indexing", ids, lambda video: video.forest.progress) as show:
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
            with _progress_bar(title, ids, lambda video: progress_of(video).progress) as show:
                index_visits(ids, show, fork=fork)

    def _report(
        self,
        sources: list[dict[str, Any]],
        skipped: list[str],
        errors: list[dict[str, str]],
        quiet: bool,
    ) -> None:
        for source in sources:
            if source["status"] == Forest.Status.READY and not quiet:
                state = "indexed" if source["new"] else "indexed (added before)"
                found = "" if (count := source["visit_count"]) is None else f", {count} visit(s)"
                self.stdout.write(f"{source['path']}: {state}, {source['frames']} frame(s){found}")
            for warning in source["warnings"]:
                self.stderr.write(f"{source['path']}: warning: {warning}", self.style.WARNING)
        for path in skipped:
            self.stderr.write(f"{path}: skipped, as it is not footage", self.style.WARNING)
        for error in errors:
            self.stderr.write(f"{error['path']}: error: {error['error']}")
        if not sources and not errors:
            self.stderr.write("No videos or pictures were found.", self.style.WARNING)


def _path_in(path: Path, video: Video) -> Path:
    """Where the source lies, if `path` is of the zip that it came in."""
    _, zip_name, inside = f"/{video.path}".partition(f"/{printable(path.name)}/")
    return path / inside if zip_name and path.is_file() else path


@contextmanager
def _progress_bar(
    title: str, ids: list[int], progress: Callable[[Video], float]
) -> Iterator[Callable[[], None]]:
    """Gives the function that brings it up to date."""
    with tqdm(desc=title, total=1, bar_format=BAR, disable=None, leave=False) as bar:

        def show() -> None:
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


def _forest(video: Video, profile: str) -> Forest:
    return [forest for forest in video.forests.all() if forest.profile == profile][-1]


def _describe(video: Video, path: Path, is_new: bool, profile: str) -> dict[str, Any]:
    forest, visits, ready = _forest(video, profile), progress_of(video), video.ready_visits
    return {
        "id": video.pk,
        "case": video.case_id,
        "source": video.name,
        "path": printable(str(path)),
        "kind": video.kind,
        "new": is_new,
        "status": forest.status,
        "frames": video.frame_count,
        "duration": video.duration,
        "recorded": local_text(video.corrected, video.case.zone),
        "time_source": video.time_source,
        "samples_per_second": forest.samples_per_second,
        "profile": profile,
        "patches": forest.patch_count,
        "index_bytes": forest.size,
        "sha256": video.sha256,
        "warnings": [
            *video.warnings,
            *forest.warnings,
            *(ready.warnings if ready else []),
            *clock_warnings(video),
        ],
        "visits_status": visits.status,
        "visits_error": visits.error,
        "visit_count": ready.visit_count if ready else None,
    }


def _errors(video: Video, path: Path, profile: str) -> list[dict[str, str]]:
    causes = {
        path if path.name == still.name or video.label else path / still.name: still.error
        for still in video.stills.exclude(error="")
    }
    forest, visits = _forest(video, profile), progress_of(video)
    if forest.status == Forest.Status.CANCELLED:
        causes[path] = "Its indexing was cancelled. Run this again to finish it."
    elif forest.error and (not causes or forest.jobs.filter(status=IndexJob.Status.FAILED)):
        causes[path] = forest.error
    elif not causes and visits.status in STOPPED and visits.error != store.missing():
        causes[path] = f"Its patterns can be searched, but not its people. {visits.error}"
    return [{"path": printable(str(file)), "error": error} for file, error in causes.items()]
