"""Adding footage, and indexing it again. Commands, the API and the admin all come here."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import transaction

from indexing.batches import batches
from indexing.cases import audit
from indexing.cases.services import default_case
from indexing.engine.profiles import PROFILES, SETTINGS, make_profile
from indexing.engine.segment import FORMAT_VERSION
from indexing.footage import originals, visits
from indexing.footage.editing import note_arrival
from indexing.footage.index_folders import delete_indexes
from indexing.media.file_types import is_still
from indexing.models import (
    CAMERA_LENGTH,
    DEFAULT_PROFILE,
    EVERY_FRAME,
    FOLDER_LENGTH,
    Case,
    Forest,
    IndexJob,
    Still,
    Video,
)
from indexing.storage import (
    Received,
    has_hash,
    locked,
    original_path,
    printable,
    receiving,
    sync_files,
    sync_folder,
)
from indexing.times.sidecars import SidecarTimes, attach_sidecars

LOWEST_RATE = 0.1
HIGHEST_RATE = 1000


class Refused(ValueError):
    """Footage that cannot be taken as it was sent. The message is for the user."""


@dataclass(frozen=True, kw_only=True)
class Details:
    """What is said about footage when it is added."""

    case: Case | None = None  # None: the default case of whoever adds it
    folder: str = ""  # as `Video.folder`
    sidecars: SidecarTimes = field(default_factory=dict)
    camera: str = ""
    recorded: datetime | None = None
    profile: str = DEFAULT_PROFILE
    samples_per_second: float | None = None  # None: the profile's own rate
    settings: Mapping[str, float] = field(default_factory=dict)  # none: as they were
    user: User | None = None  # None: someone at the shell


def check_rate(rate: float) -> float:
    if rate != EVERY_FRAME and not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise Refused(
            f"Sample between {LOWEST_RATE} and {HIGHEST_RATE} frames a second, "
            "or give 0 for every frame."
        )
    return rate


def take_settings(fields: dict[str, Any], profile: str) -> dict[str, float]:
    """Remove a forest's settings from a form's fields, and check those that were given."""
    settings = {name: value for name in SETTINGS if (value := fields.pop(name, None)) is not None}
    try:
        make_profile(profile, settings)
    except ValueError as error:
        raise Refused(str(error)) from error
    return settings


def check_camera(name: str) -> str:
    if len(name) > CAMERA_LENGTH:
        raise Refused(f"A camera's name has at most {CAMERA_LENGTH} characters.")
    return printable(name)


def tidy_folder(folder: str) -> str:
    """Of one that is too long the end is kept, as it says most about the file."""
    names = (name for name in printable(folder).split("/") if name not in ("", ".", ".."))
    return "/".join(names)[-FOLDER_LENGTH:].lstrip("/")


def add_footage(
    name: str, files: Iterable[tuple[str, IO[bytes]]], details: Details
) -> tuple[Video, bool]:
    """Keep one video file, or one or more stills, as a source, and queue its indexing.

    Returns the video and whether it is new. Within a case, the same name with the same bytes is
    the same source, and adding it again mends its original and its index.
    """
    with receiving() as receive:
        received = sorted((receive(*file) for file in files), key=attrgetter("name"))
        fields = _describe(received)
        name = printable(name) or received[0].name
        # Here, so that the lock is not held while the disk catches up.
        sync_files(file.path for file in received)
        # Deleting takes the same lock, so an original cannot go just as it gains a new owner.
        with locked("originals"):
            moved: list[Received] = []
            try:
                was_stored = [originals.keep(file, moved) for file in received]
                sync_folder(original_path(fields["sha256"]).parent)
                video, is_new = _register(name, fields, received, details)
            except BaseException:
                originals.take_back(moved)  # so that an upload need not be sent again
                raise
    if not is_new:
        has_lost_parts = video.parts.count() < video.part_count
        for each in [video, *video.parts.all()]:
            # An index may have been built from the original while that was damaged.
            _mend(each, details, is_suspect=not all(was_stored), has_lost_parts=has_lost_parts)
    return video, is_new


def _mend(video: Video, details: Details, *, is_suspect: bool, has_lost_parts: bool) -> None:
    """A survey brings back the parts that were deleted."""
    if not _has_wanted_forest(video, details):
        reindex(details.user, video, details.profile, details.samples_per_second, details.settings)
    elif is_suspect or has_lost_parts or not _has_sound_files(video, details.profile):
        reindex(details.user, video, details.profile)
    visits.mend_visits(video, is_suspect=is_suspect)


def _describe(files: Sequence[Received]) -> dict[str, Any]:
    others = [file for file in files if not is_still(file.name, file.path)]
    if not others:
        listing = hashlib.sha256()
        for file in files:
            listing.update(f"{file.sha256}  {file.name}\n".encode())
        kind, sha256 = Video.Kind.STILLS, listing.hexdigest()
    elif len(files) == 1:
        kind, sha256 = Video.Kind.VIDEO, files[0].sha256
    else:
        raise Refused(f"{others[0].name} is not a picture. Send each video on its own.")
    return {"kind": kind, "sha256": sha256, "size": sum(file.size for file in files)}


@transaction.atomic
def _register(
    name: str, fields: dict[str, Any], files: Sequence[Received], details: Details
) -> tuple[Video, bool]:
    video, is_new = receiving_case(details).videos.get_or_create(
        name=name,
        sha256=fields["sha256"],
        defaults={**fields, "folder": tidy_folder(details.folder), "added_by": details.user},
    )
    if is_new and video.is_stills:
        for batch in batches(enumerate(files)):
            Still.objects.bulk_create(
                Still(
                    video_id=video.pk, frame=n, name=file.name, sha256=file.sha256, size=file.size
                )
                for n, file in batch
            )
    note_arrival(details.user, video, is_new, camera=details.camera, recorded=details.recorded)
    if attach_sidecars(video, details.sidecars) or not _has_wanted_forest(video, details):
        forest = details.profile, details.samples_per_second, details.settings
        if is_new:
            start_indexing(video, *forest)
        else:
            reindex(details.user, video, *forest)
    return video, is_new


def receiving_case(details: Details) -> Case:
    """Call it in the transaction that adds the footage, which may have been long in coming."""
    case = details.case or default_case(details.user)
    if Case.objects.filter(pk=case.pk).exclude(closed=None).exists():
        raise Refused(f"The case “{case}” has been closed.")
    return case


def _has_wanted_forest(video: Video, details: Details) -> bool:
    forest = video.forests.filter(profile=details.profile).order_by("pk").last()
    return (
        forest is not None
        and forest.status not in (Forest.Status.FAILED, Forest.Status.CANCELLED)
        and forest.format_version == FORMAT_VERSION
        and (video.is_stills or details.samples_per_second in (None, forest.samples_per_second))
        and make_profile(forest.profile, forest.settings | details.settings)
        == make_profile(forest.profile, forest.settings)
    )


def _has_sound_files(video: Video, profile: str) -> bool:
    """Reads the whole index, so it must not be called inside a transaction."""
    forest = video.forests.filter(profile=profile).latest("pk")
    hashes = {forest.folder / row.file_name: row.sha256 for row in forest.segments.all()}
    is_surveyed = forest.jobs.filter(step=IndexJob.Step.TRAIN).exists()
    if is_surveyed and video.survey_sha256:
        hashes[video.survey_path] = video.survey_sha256
    return all(has_hash(path, sha256) for path, sha256 in hashes.items())


@transaction.atomic
def start_indexing(
    video: Video,
    profile: str = DEFAULT_PROFILE,
    samples_per_second: float | None = None,
    settings: Mapping[str, float] | None = None,
) -> Forest:
    """Queue a new forest, with the rate and settings of the profile's last unless told."""
    forest = add_forest(video, profile, samples_per_second, settings)
    forest.jobs.create(step=IndexJob.Step.SURVEY).enqueue()
    return forest


@transaction.atomic
def reindex(
    user: User | None,
    video: Video,
    profile: str = DEFAULT_PROFILE,
    samples_per_second: float | None = None,
    settings: Mapping[str, float] | None = None,
) -> None:
    """As `start_indexing`, when someone has asked for it."""
    last = video.forests.filter(profile=profile).order_by("pk").last()
    forest = start_indexing(video, profile, samples_per_second, settings)
    asked = {"samples_per_second": forest.samples_per_second, "settings": forest.settings}
    changes = audit.changes_to(last, asked) if last else asked
    audit.record_video(user, "reindexed", video, profile=profile, **changes)


def index_again(user: User | None, video: Video, **forest: Any) -> None:
    """Queue a new forest, as `reindex` does. Sound visits would only come out the same."""
    reindex(user, video, **forest)
    visits.mend_visits(video)


def add_forest(
    video: Video,
    profile: str,
    samples_per_second: float | None = None,
    settings: Mapping[str, float] | None = None,
) -> Forest:
    """It takes the place of any that is not ready. The caller gives it jobs, in one transaction."""
    forests = video.forests.filter(profile=profile).order_by("pk")
    last = forests.last()
    if video.is_stills:
        samples_per_second = EVERY_FRAME
    elif samples_per_second is None:
        samples_per_second = (last or PROFILES[profile]).samples_per_second or EVERY_FRAME
    delete_indexes(forests.exclude(status=Forest.Status.READY))
    return video.forests.create(
        profile=profile,
        samples_per_second=samples_per_second,
        settings={**(last.settings if last else {}), **(settings or {})},
        format_version=FORMAT_VERSION,
    )
