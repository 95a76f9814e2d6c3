"""Sorts the files that someone chose into sources, by name, before any of them is sent."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from indexing.library import PICTURE_SUFFIXES
from indexing.media.kinds import is_clutter


@dataclass(frozen=True)
class PlannedSource:
    name: str
    stills: bool
    files: list[int]  # places in the list of paths


@dataclass(frozen=True)
class UploadPlan:
    sources: list[PlannedSource]
    skipped: list[str]


def plan_upload(paths: Sequence[str]) -> UploadPlan:
    """Each video is a source, and so are the pictures directly in one folder."""
    sources, skipped = [], []
    pictures: dict[PurePosixPath, list[int]] = defaultdict(list)
    for place, text in sorted(enumerate(paths), key=lambda entry: entry[1]):
        path = PurePosixPath(text)
        # A folder may be called anything, such as "notes.txt", unless it is a system's own.
        in_clutter = any(part.startswith((".", "__")) and is_clutter(part) for part in path.parts)
        if in_clutter or is_clutter(path.name):
            skipped.append(text)
        elif path.suffix.lower() in PICTURE_SUFFIXES:
            pictures[path.parent].append(place)
        else:
            sources.append(PlannedSource(path.name, stills=False, files=[place]))
    for folder, places in pictures.items():
        name = folder.name or _name_for_loose(paths[places[0]], len(places))
        sources.append(PlannedSource(name, stills=True, files=places))
    return UploadPlan(sources, skipped)


def _name_for_loose(first: str, count: int) -> str:
    return first if count == 1 else f"{first[:200]} and {count - 1} more"
