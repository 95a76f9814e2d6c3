"""Takes in footage from the server's own disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO

from django.conf import settings

from indexing.footage.archives import NoFootage, keep_archive, unpacked
from indexing.footage.library import Details, Refused, add_footage
from indexing.footage.uploads import LARGEST_BYTES, SIZE_LIMIT
from indexing.media.file_types import (
    FileKind,
    is_clutter,
    is_system_folder,
    is_zip,
    kind_of_file,
    sort_files,
)
from indexing.models import Video
from indexing.storage import Received, receiving


@dataclass
class Arrival:
    """What became of some files. Only a zip makes more than one source, or has files to skip."""

    sources: list[tuple[Video, bool]]  # each with whether it is new
    skipped: list[str] = field(default_factory=list)  # paths in the zip


def add_files(name: str, files: Iterable[tuple[str, IO[bytes]]], details: Details) -> Arrival:
    """Add a video, stills or a zip. Raises Refused."""
    rest = iter(files)
    first = next(rest)
    if not is_zip(first[0], _head(first[1])):
        return Arrival([add_footage(name, chain([first], rest), details)])
    with receiving() as receive:
        archive = receive(*first)
        if any(islice(rest, 1)):
            raise Refused(f"{archive.name} is a zip. Send it on its own.")
        return _add_zip(archive, details)


def _head(file: IO[bytes]) -> bytes:
    if hasattr(file, "temporary_file_path"):
        with Path(file.temporary_file_path()).open("rb") as opened:
            return opened.read(4)
    file.seek(0)
    return file.read(4)


def _add_zip(archive: Received, details: Details) -> Arrival:
    with unpacked(archive) as (folder, faults):
        walk = Walk()
        walk.add(folder)
        if not walk.sources and not faults:
            raise NoFootage("The zip holds no videos or pictures.")
        added = [
            replace(source, folder=f"{details.folder}/{source.folder}").add(details)
            for source in walk.sources
        ]
        faults += [f"{path.relative_to(folder)}: {why}" for path, why in walk.unreadable.items()]
        added += keep_archive(archive, [video.pk for video, _ in added], faults, details)
        return Arrival(added, [str(path.relative_to(folder)) for path in walk.skipped])


@dataclass(frozen=True)
class Source:
    """A video file, a picture named on its own, or the pictures directly in one folder."""

    path: Path
    names: list[str] | None = None  # of the pictures, if it is a folder
    folder: str = ""  # as `Video.folder`

    def add(self, details: Details) -> tuple[Video, bool]:
        """The first source that it makes, and whether that is new."""
        return self.add_all(details).sources[0]

    def add_all(self, details: Details) -> Arrival:
        details = replace(details, folder=self.folder)
        return add_files(_name_of(self.path), self._opened(), details)

    def _opened(self) -> Iterator[tuple[str, IO[bytes]]]:
        for path in map(self.path.joinpath, self.names) if self.names else [self.path]:
            if path.stat().st_size > LARGEST_BYTES:
                raise Refused(SIZE_LIMIT)
            with path.open("rb") as file:
                yield path.name, file


@dataclass
class Walk:
    """What was found under the paths that were given."""

    sources: list[Source] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)
    _seen: set[Path] = field(default_factory=set)

    def add(self, path: Path) -> None:
        """A file that is named is taken for footage, whatever it looks like."""
        with self._noting_errors(path):
            if path.is_dir():
                self._add_folder(path)
            elif self._is_readable(path):
                self.sources.append(Source(path, folder=path.parent.name))

    def _add_folder(self, folder: Path) -> None:
        paths = list(self._files_in(folder, "."))

        def kind_at(place: int, near_player: bool) -> FileKind:
            with self._noting_errors(path := folder / paths[place]):
                return kind_of_file(path, near_player)
            return FileKind.CLUTTER

        groups, skipped = sort_files(paths, kind_at)
        for group in groups:
            names = [paths[place].rpartition("/")[2] for place in group.files]
            within = PurePosixPath(_name_of(folder), paths[group.files[0]]).parent
            self.sources.append(
                Source(folder / group.path, names if group.is_stills else None, str(within))
            )
        passed_over = (folder / paths[place] for place in skipped)
        self.skipped += [path for path in passed_over if path not in self.unreadable]

    def _files_in(self, folder: Path, prefix: str) -> Iterator[str]:
        """The paths, after `prefix`, of the files at any depth that can be opened."""
        if folder.resolve() in self._seen:  # links can form a loop
            return
        self._seen.add(folder.resolve())
        for name in sorted(path.name for path in folder.iterdir()):
            path = folder / name
            with self._noting_errors(path):
                if _is_passed_over(path):
                    self.skipped.append(path)
                elif path.is_dir():
                    yield from self._files_in(path, f"{prefix}/{name}")
                elif self._is_readable(path):
                    yield f"{prefix}/{name}"

    @contextmanager
    def _noting_errors(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)

    def _is_readable(self, path: Path) -> bool:
        if not path.exists():
            self.unreadable[path] = "There is no such file or folder."
        elif not path.is_file():
            self.unreadable[path] = "It is not a regular file."
        elif not os.access(path, os.R_OK):
            self.unreadable[path] = "Permission denied."
        return path not in self.unreadable


def _name_of(path: Path) -> str:
    # abspath gives "." a name, and unlike resolve() leaves a link its own.
    return Path(os.path.abspath(path)).name  # noqa: PTH100


def _is_passed_over(path: Path) -> bool:
    """Whether it is skipped unopened. Other files with clutter's names may be misnamed footage."""
    if path.is_dir():
        return is_system_folder(path.name) or path.resolve() == settings.DATA_DIR
    return is_clutter(path.name) and not (path.is_file() and os.access(path, os.R_OK))
