"""Sorts the files that someone chose into sources, before any of them is sent whole."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.conf import settings

from indexing.media import file_types
from indexing.media.kinds import is_clutter


@dataclass(frozen=True)
class PlannedSource:
    name: str
    stills: bool
    files: list[int]  # places in the list of paths
    unsure: bool = False  # its name does not tell, so ask `begins_like_footage`
    near_player: bool = False


@dataclass(frozen=True)
class UploadPlan:
    sources: list[PlannedSource]
    skipped: list[str]


def plan_upload(paths: Sequence[str]) -> UploadPlan:
    """Each video is a source, and so are the pictures directly in one folder."""
    sources, skipped = [], []
    pictures: dict[PurePosixPath, list[int]] = defaultdict(list)
    players = {PurePosixPath(text).parent for text in paths if file_types.is_program(text)}
    for place, text in sorted(enumerate(paths), key=lambda entry: entry[1]):
        path = PurePosixPath(text)
        # A folder may be called anything, such as "notes.txt", unless it is a system's own.
        in_clutter = any(part.startswith((".", "__")) and is_clutter(part) for part in path.parts)
        if in_clutter or is_clutter(path.name):
            skipped.append(text)
        elif path.suffix.lower() in file_types.PICTURE_SUFFIXES:
            pictures[path.parent].append(place)
        else:
            # A file that was chosen on its own is always taken.
            unsure = "/" in text and not file_types.VIDEO_SUFFIX.fullmatch(path.suffix.lower())
            near_player = not players.isdisjoint(path.parents)
            sources.append(PlannedSource(path.name, False, [place], unsure, near_player))
    for folder, places in pictures.items():
        name = folder.name or _name_for_loose(paths[places[0]], len(places))
        sources.append(PlannedSource(name, stills=True, files=places))
    return UploadPlan(sources, skipped)


def begins_like_footage(head: bytes, size: int, near_player: bool) -> bool:
    """What `ingest` would make of a file of no known suffix that starts with these bytes."""
    with tempfile.NamedTemporaryFile(dir=settings.DATA_DIR / "tmp", suffix=".upload") as file:
        file.write(head)
        file.truncate(min(size, file_types.LARGEST_DATA_FILE_OF_A_PLAYER + 1))
        return file_types.is_footage(Path(file.name), near_player)


def _name_for_loose(first: str, count: int) -> str:
    return first if count == 1 else f"{first[:200]} and {count - 1} more"
