"""What `ingest` says of the footage that it was given."""

import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from indexing.footage.intake import Intake
from indexing.footage.visits import progress_of
from indexing.jobs.cancellation import STOPPED
from indexing.models import Forest, IndexJob, Video
from indexing.networks import store
from indexing.storage import printable
from indexing.times.parsing import local_text
from indexing.times.picture_clock import clock_warnings


def report(command: BaseCommand, intake: Intake, profile: str, as_json: bool) -> int:
    """Gives the number of errors."""
    added = intake.added
    videos = Video.objects.filter(pk__in=added).with_forests().select_related("case").order_by("pk")
    sources = [_describe(video, *added[video.pk], profile) for video in videos]
    errors = [{"path": printable(str(path)), "error": why} for path, why in intake.errors.items()]
    for video in videos:
        errors += _errors(video, added[video.pk][0], profile)
    skipped = [printable(str(path)) for path in intake.skipped]

    def warn(text: str) -> None:
        command.stderr.write(text, command.style.WARNING)

    if as_json:
        command.stdout.write(json.dumps({"sources": sources, "skipped": skipped, "errors": errors}))
    for source in sources:
        if source["status"] == Forest.Status.READY and not as_json:
            state = "indexed" if source["new"] else "indexed (added before)"
            found = "" if (count := source["visit_count"]) is None else f", {count} visit(s)"
            command.stdout.write(f"{source['path']}: {state}, {source['frames']} frame(s){found}")
        for warning in source["warnings"]:
            warn(f"{source['path']}: warning: {warning}")
    for path in skipped:
        warn(f"{path}: skipped, as it is not footage")
    for error in errors:
        command.stderr.write(f"{error['path']}: error: {error['error']}")
    if (missing := store.missing()) and any(s["visits_error"] == missing for s in sources):
        warn(f"warning: {missing}")
    command.stdout.flush()
    return len(errors)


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
        path
        if video.label or printable(path.name) == still.name
        else path / still.name: still.error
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
