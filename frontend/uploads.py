"""Sorts the files that someone chose into sources, as `ingest` would, before they are sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from frontend.cameras import propose_cameras
from indexing.media import file_types
from indexing.media.file_types import FileKind
from indexing.media.sidecars import share_out


@dataclass(frozen=True)
class PlannedSource:
    name: str
    stills: bool
    files: list[int]  # places in the list of paths
    camera: str  # a proposal
    sidecars: list[int]


@dataclass(frozen=True)
class UnsureFile:
    file: int
    near_player: bool


@dataclass(frozen=True)
class UploadPlan:
    sources: list[PlannedSource]
    skipped: list[str]
    unsure: list[UnsureFile]  # skipped, until the plan is asked for again with their kinds


class _HeadTooShort(Exception):
    pass


def plan_upload(paths: Sequence[str], kinds: Mapping[int, FileKind]) -> UploadPlan:
    """`kinds` holds what `kind_of_head` has said so far, by place in `paths`."""
    unsure = []

    def kind_at(place: int, near_player: bool) -> FileKind:
        # These are sent whatever they hold, so any video among them is found once it has arrived.
        if file_types.is_named_as_picture(paths[place]):
            return FileKind.STILL
        if place not in kinds:
            unsure.append(UnsureFile(place, near_player))
        kind = kinds.get(place, FileKind.CLUTTER)
        is_wanted = "/" not in paths[place] and not file_types.is_clutter(paths[place])
        return FileKind.VIDEO if kind is FileKind.CLUTTER and is_wanted else kind

    groups, skipped = file_types.sort_files(paths, kind_at)
    sidecars, skipped = share_out(paths, [group.files for group in groups], skipped)
    cameras = propose_cameras([paths[group.files[0]] for group in groups])
    sources = [
        PlannedSource(_name(group, paths), group.is_stills, group.files, camera, beside)
        for group, camera, beside in zip(groups, cameras, sidecars, strict=True)
    ]
    return UploadPlan(sources, [paths[place] for place in skipped], unsure)


def kind_of_head(name: str, size: int, head: bytes, near_player: bool) -> FileKind | None:
    """What a file that starts with these bytes is, or None if it takes more of them to tell."""

    def read(length: int) -> bytes:
        if len(head) < min(length, size):
            raise _HeadTooShort
        return head[:length]

    try:
        return file_types.kind_of(name, size, read, near_player)
    except _HeadTooShort:
        return None


def _name(group: file_types.Group, paths: Sequence[str]) -> str:
    """Pictures that were chosen with no folder are named after the first."""
    first, others = paths[group.files[0]], len(group.files) - 1
    loose = f"{first[:200]} and {others} more" if others else first
    return PurePosixPath(group.path).name or loose
